import { URI } from "vscode-uri";
import type { Values } from "../../../protocol/fields";
import type { Context } from "../context";

/** The user may have turned to a trace from another source since the file was listed. The run reports a file that does not open. */
export async function followScoredFile({ files, lens }: Context, { file }: Values): Promise<void> {
  const opened =
    typeof file === "string" &&
    (await files
      .at(URI.file(file).toString())
      .whole()
      .catch(() => undefined));
  if (opened) lens.follow(opened.firstTrace);
}

/** Narrows Score All to the traces that have no score, whose readings may have left the cache long ago. */
export async function omitScored({ files, lens }: Context, input: Values): Promise<Values> {
  if (typeof input.file !== "string" || Object.keys(input).length > 1) return input;
  const { analyser } = await lens.open();
  const { index } = await files.at(URI.file(input.file).toString()).whole();
  const ids = index.ids.filter((_, number) => !files.scores.has(index.getKey(number)));
  return analyser.probes.length > 0 && ids.length < index.length ? { ...input, ids } : input;
}
