import { workspace } from "vscode";
import type { LensParts } from "../../protocol/probes";
import { askWhereToSave } from "../dialogs/files";
import { describeError, tell, warn } from "../dialogs/messages";
import { adoptLens } from "../lenses/add";
import { useProbe } from "../lenses/probe-files";
import type { Services } from "../services";

/** The name always ends in `.probe.json`. */
export async function askWhereToSaveProbe(name: string): Promise<string | undefined> {
  return (await askWhereToSave([name], "probe.json"))?.replace(/(\.probe|\.json)*$/, ".probe.json");
}

/** A new probe joins the lens in use. Where it reads another, the user is offered that one. */
export async function useSavedProbe(
  services: Services,
  { file, lens }: { readonly file: string; readonly lens: LensParts },
  notes: readonly string[] = [],
): Promise<void> {
  const saved = [`saved in ${workspace.asRelativePath(file)}.`, ...notes].join(" ");
  async function use(): Promise<void> {
    const name = await useProbe(services, file);
    // With a button it stays until it is read, as the notes may matter.
    tell(`The probe "${name}" now highlights traces. It is ${saved}`, notes.length > 0 ? { OK: () => undefined } : {});
  }
  await use().catch((error: unknown) =>
    warn(`The probe is ${saved} ${describeError(error)}`, {
      "Use Its Lens…": async () => (await adoptLens(services, lens)) && use(),
    }),
  );
}
