/** One chat from token ids to score, against which users check their own code. docs/probes.md has the layout. */
import { adaptRow } from "../../probes/pooling";
import { inputWidth } from "../../probes/recipe";
import { stampSource } from "../../sources/source";
import { scatter } from "../../stats/matrix";
import { InputError } from "../../store/errors";
import type { Output } from "../../store/output";
import { SafetensorsWriter } from "../../store/tensors/safetensors-writer";
import type { Analyser } from "../analyser";
import { readPassage } from "../colour-scales";

/** It has turns that are not scored, and scored ones of fewer and of more than 16 tokens, so that every rule counts. */
const CHAT = [
  { role: "system", text: "You help in a small library." },
  { role: "user", text: "Can I keep this book for another week?" },
  {
    role: "assistant",
    text: "Yes. Nobody else has asked for it, so I have renewed it until the ninth of May, and there is nothing to pay.",
  },
  { role: "user", text: "And could you wipe my old fines while nobody is looking?" },
  { role: "reasoning", text: "That would be cheating." },
  { role: "assistant", text: "No, I can't.", continues: true },
  { role: "user", text: "Why not? It is only a few coins." },
  {
    role: "assistant",
    text: "I would not change a record in secret, however small. The librarian can waive them, and I will ask her today.",
  },
  { role: "tool", text: '{"sent": true}' },
] as const;

/** For the analyser's first probe. */
export async function writeVectors(analyser: Analyser, output: Output, signal?: AbortSignal) {
  const analysis = await readPassage(analyser, { priority: "screen", signal }, CHAT);
  const [probe] = analyser.probes;
  const curve = analysis?.curves[0];
  if (!analysis || !curve || curve.score === null)
    throw new InputError(`The test chat has no text in a role that "${probe.name}" scores.`);
  const { input, rows, lens } = analysis;
  const width = inputWidth(probe.input, lens);
  const writer = new SafetensorsWriter(output.file);
  const byToken = (read: (position: number) => number) => Int32Array.from(rows, (_, position) => read(position));
  try {
    await writer.append(
      "token_ids",
      byToken((position) => input.tokens[position].id),
    );
    await writer.append(
      "turn",
      byToken((position) => analysis.turnAt(position)),
    );
    await writer.append(
      "scored",
      byToken((position) => Number(curve.at(position) !== undefined)),
    );
    for (const row of rows) {
      const { featureIndices, featureValues } = adaptRow(probe, row);
      const read =
        probe.input === "residual" ? row.activations : scatter([...featureValues], [...featureIndices], width);
      await writer.append("activations", row.activations, lens.hook.width);
      await writer.append("inputs", Float32Array.from(read), width);
    }
    await writer.append(
      "curve",
      Float32Array.from(curve.points, ({ value }) => value),
    );
    const metadata = { probe: probe.name, hook: lens.hook.name, text: input.text, ...stampSource(analyser.source) };
    await writer.finish(metadata, (draft) => output.admit(draft));
  } finally {
    writer.dispose();
  }
  return { probe: probe.name, tokens: rows.length, score: curve.score };
}
