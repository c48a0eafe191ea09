/** Sends an operation to the server, and shows what comes of it. */
import { randomUUID } from "node:crypto";
import { CancellationTokenSource } from "vscode";
import type { Values } from "../../protocol/fields";
import { type CatalogEntry, type Outcome, PartialOutcome, RunOperation } from "../../protocol/operations";
import { listSections } from "../../protocol/sections";
import { describeError, isCancellation, offerRemedies, tell, warn } from "../dialogs/messages";
import { settleLabels } from "../dialogs/trace-files";
import type { Services } from "../services";
import { BEHAVIOURS } from "./behaviours";
import { findOperation } from "./catalog";
import { askForValues } from "./form";
import { listTraceFiles, toUris } from "./form-fields";
import { ResultTab } from "./result-tab";
import type { SavedResult, TabPlace } from "./saved-results";

/** The runs that are in progress. A double click asks for one twice. */
const running = new Set<string>();

/** By the operation's name, the tab that its next result may take. */
const reusable = new Map<string, ResultTab>();

/** @param tab The one to show the result in, if not a new one. */
export async function runOperation(
  services: Services,
  entry: CatalogEntry,
  values: Values,
  tab?: ResultTab,
): Promise<void> {
  const key = JSON.stringify([entry.name, values]);
  if (running.has(key)) return;
  running.add(key);
  try {
    const outcome = await send(services, entry, values, tab);
    if (outcome) await BEHAVIOURS[entry.name]?.finish?.(services, outcome);
  } finally {
    running.delete(key);
  }
}

/** Also for a result of an earlier window. */
export function openResultTab(services: Services, saved: SavedResult, place?: TabPlace): ResultTab {
  const entry = findOperation(saved.outcome.operation);
  const behaviour = BEHAVIOURS[entry.name];
  const cleared = Object.fromEntries(behaviour?.usedOnce?.map((key) => [key, undefined]) ?? []);
  const again = {
    changeOptions: (values: Values) => changeAndRun(services, entry, { ...values, ...cleared }),
    rerun: (values: Values) => runOperation(services, entry, values, tab),
  };
  const tab: ResultTab = new ResultTab(services, saved, behaviour, again, place);
  if (behaviour?.reusesTab?.(saved.values)) {
    reusable.set(entry.name, tab);
    tab.onDidDispose(() => reusable.get(entry.name) === tab && reusable.delete(entry.name));
  }
  return tab;
}

async function changeAndRun(services: Services, entry: CatalogEntry, values: Values): Promise<void> {
  const changed = await askForValues(services, entry, values);
  if (changed) await runOperation(services, entry, changed);
}

async function send(
  services: Services,
  entry: CatalogEntry,
  values: Values,
  tab?: ResultTab,
): Promise<Outcome | undefined> {
  const { client } = services.server;
  const { name, fields, shows = "page" } = entry;
  const behaviour = BEHAVIOURS[name];
  const closing = new CancellationTokenSource();
  const partialToken = randomUUID();
  tab?.onDidRelease(() => closing.cancel());
  function show(outcome: Outcome, isWorking: boolean): void {
    if (closing.token.isCancellationRequested) return;
    if (!tab) {
      tab = behaviour?.reusesTab?.(values) ? reusable.get(name) : undefined;
      tab?.takeOver(values);
      (tab ??= openResultTab(services, { outcome, values })).onDidRelease(() => closing.cancel());
    }
    tab.update(outcome, { isWorking });
  }
  function refuse(message: string, errorName = ""): undefined {
    const remedy = behaviour?.remedies?.[errorName];
    const hasForm = fields.some(({ key, title }) => title !== undefined && key !== "file");
    offerRemedies(message, {
      ...(remedy && { [remedy.text]: () => runOperation(services, entry, { ...values, ...remedy.changes }) }),
      ...(hasForm && { "Change the Options…": () => changeAndRun(services, entry, values) }),
      ...(!errorName && { "Try Again": () => runOperation(services, entry, values) }),
    });
  }

  try {
    const labelled = listTraceFiles(fields, { ...values, background: undefined });
    if (entry.needsLabels && !(await settleLabels(services, toUris(labelled)))) return undefined;
    const input = behaviour?.prepare ? await behaviour.prepare(services, values) : values;
    if (!input) return undefined;
    const listener = client.onProgress(PartialOutcome, partialToken, (soFar) =>
      shows === "page" ? show(soFar, true) : undefined,
    );
    const reply = await client
      .sendRequest(RunOperation, { operation: name, input, partialToken }, closing.token)
      .finally(() => void listener.dispose());
    if ("refusal" in reply) return refuse(reply.refusal, reply.errorName);
    if (shows === "page") show(reply, false);
    notify(services, reply, shows === "message", () => runOperation(services, entry, values));
    return reply;
  } catch (error) {
    return isCancellation(error) ? undefined : refuse(describeError(error));
  } finally {
    if (!closing.token.isCancellationRequested) tab?.stopWorking();
  }
}

/** One notification at most. The log has every message. */
function notify(
  { server }: Services,
  { messages, page }: Outcome,
  hasNoPage: boolean,
  retry: () => Promise<void>,
): void {
  const { outputChannel } = server.client;
  const sections = hasNoPage ? listSections(page.sections) : [];
  const said = sections.flatMap((section) =>
    section.kind === "paragraph" && section.only !== "terminal" ? section.text : [],
  );
  const caveats = sections.flatMap((section) =>
    section.kind === "caveats" ? [...(section.problems ?? []), ...section.notes] : [],
  );
  for (const text of [...messages.map(({ text }) => text), ...caveats]) outputChannel.appendLine(text);
  const warnings = [...messages.flatMap(({ level, text }) => (level === "info" ? [] : text)), ...caveats];
  if (warnings.length === 0) return said.length > 0 ? tell(said.join(" ")) : undefined;
  const rest = warnings.length > 1 ? [`The log has ${warnings.length - 1} more.`] : [];
  warn([...said, warnings[0], ...rest].join(" "), {
    ...(warnings.length > 1 && { "Show the Log": () => outputChannel.show() }),
    ...(messages.some(({ level }) => level === "error") && { "Try Again": retry }),
  });
}
