import path from "node:path";
import { commands, Uri, window, workspace } from "vscode";
import { type ExampleSource, MakeQuickProbe, SaveQuickProbe, TakeExample } from "../../protocol/probes";
import { formatQuantity } from "../../protocol/wording";
import { allowReplacing, requireTrust } from "../dialogs/files";
import { tell } from "../dialogs/messages";
import { dropProbes, useProbe } from "../lenses/probe-files";
import { isTraceRow } from "../list/selection";
import type { Services } from "../services";
import { shortenToHash } from "../working-state";
import { askWhereToSaveProbe } from "./save-probe";

const QUICK_FILE = "quick.probe.json";

/** @param clicked A row of the list, where the command comes from there. */
export async function markExample(services: Services, positive: boolean, clicked?: unknown): Promise<void> {
  const { server, examples } = services;
  const page = isTraceRow(clicked) ? clicked.page : undefined;
  const { source, ...place } = page === undefined ? inEditor(services) : { source: { uri: page }, uri: page };
  const isFirst = examples.marks.length === 0;
  examples.add({ ...place, positive, example: await server.client.sendRequest(TakeExample, source) });
  if (isFirst) await commands.executeCommand("tracescope.examples.open", { preserveFocus: true });
}

/** A selection in a text that is being read keeps its context. Any other stands alone. */
function inEditor({ server, sync }: Services) {
  if (!window.activeTextEditor) throw new Error("Open a trace, or select some text, first.");
  const { document, selection } = window.activeTextEditor;
  const uri = document.uri.toString();
  const range = selection.isEmpty ? undefined : server.client.code2ProtocolConverter.asRange(selection);
  if (!range && !sync.has(document)) throw new Error("Select the text to mark first.");
  const source: ExampleSource = sync.has(document) ? { uri, range } : { text: document.getText(selection) };
  return { source, uri, range };
}

/** Each quick probe takes the place of the lens's last. */
export async function makeQuickProbe(services: Services): Promise<void> {
  requireTrust();
  const file = locateQuickProbe(services);
  const examples = services.examples.marks.map(({ example, positive }) => ({ ...example, positive }));
  // A lens cannot have two probes of one name.
  const isOther = (other: string) => other !== file && path.basename(other) === path.basename(file);
  const outdated = services.choices.settings.extraProbes.filter(isOther);
  if (outdated.length > 0) await dropProbes(services, outdated);
  await workspace.fs.createDirectory(Uri.file(path.dirname(file)));
  allowReplacing(file);
  await services.server.client.sendRequest(MakeQuickProbe, { examples, file });
  await useProbe(services, file, { isTemporary: true });
  const from = formatQuantity(examples.length, "example");
  const message = `The quick probe now highlights traces. It is untested: a direction from ${from}, and no evidence.`;
  tell(message, { "Save It…": () => saveQuickProbe(services) });
}

/** Saves the probe that is in the lens, whatever has been marked since it was made. The copy takes its place. */
export async function saveQuickProbe(services: Services): Promise<void> {
  // By its name, since version 0.1.0 kept it in another folder.
  const file = services.choices.settings.extraProbes.find((other) => path.basename(other) === QUICK_FILE);
  if (file === undefined)
    return tell("This lens has no quick probe to save.", { "Make a Quick Probe": () => makeQuickProbe(services) });
  const target = await askWhereToSaveProbe("untested");
  if (target === undefined) return;
  await services.server.client.sendRequest(SaveQuickProbe, { file, target });
  await dropProbes(services, [file]);
  await useProbe(services, target);
  tell(`The probe is saved in ${workspace.asRelativePath(target)}.`);
}

/** A probe is called what its file is, so each lens's has a folder of its own. */
function locateQuickProbe({ storageUri, choices }: Services): string {
  return Uri.joinPath(storageUri, "quick", shortenToHash(choices.lens), QUICK_FILE).fsPath;
}
