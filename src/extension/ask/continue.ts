/** "Continue This Trace" and "Steer This Trace": the form that comes before the writing. */
import { Uri, window } from "vscode";
import {
  describeDirection,
  type Direction,
  parseSetting,
  SETTING_NAMES,
  type SettingName,
  SETTINGS,
  type Settings,
  type Start,
} from "../../protocol/continuing";
import { capitalise } from "../../protocol/wording";
import { type Action, separator, offer } from "../dialogs/actions";
import { type FormField, fillIn } from "../dialogs/form";
import type { Choice } from "../dialogs/questions";
import { probeAction } from "../lenses/probes";
import { openTraces } from "../list/commands";
import { featureActions } from "../reading/pickers";
import type { Services } from "../services";

type From = Start["kind"] | "cursor";

interface FormInput extends Settings {
  readonly from: From;
  readonly message?: string;
  readonly direction?: Direction;
}

const CURSOR: Choice<From> = { value: "cursor", label: "from the cursor", detail: "What follows it is left out" };

/** The first is the default. */
function startsAfter(roles: readonly string[]): Choice<From>[] {
  if (roles.every((role) => role === "text" || role === "reasoning"))
    return [
      { value: "end", label: "from the end of the text" },
      CURSOR,
      { value: "answer", label: "a reply to the text", detail: "It is put to the model as a user's message" },
    ];
  const message: Choice<From> = { value: "message", label: "a reply to a new message…" };
  const last = roles.at(-1);
  if (last !== "assistant" && last !== "reasoning") return [{ value: "end", label: "the next reply" }, CURSOR, message];
  const end: Choice<From> = { value: "end", label: "more of the last reply", detail: "For one that was cut off" };
  return [{ value: "anew", label: "a new last reply" }, end, CURSOR, message];
}

export async function continueTrace(services: Services, direction?: Direction): Promise<void> {
  const { readings, continuations } = services;
  const document = readings.current;
  const roles = readings.of(document)?.summary?.turns.map(({ role }) => role);
  if (!document || !roles) throw new Error("Open a trace first, and wait until it is being read.");
  const editor = window.visibleTextEditors.find((candidate) => candidate.document === document);
  const starts = startsAfter(roles);
  const fields = [startField(starts), directionField(services), ...SETTING_NAMES.map(settingField)];
  const first = { ...continuations.settings, from: starts[0].value, direction };
  const input = await fillIn<FormInput>({ title: "Continue This Trace", start: "Continue", fields }, first);
  if (!input) return;
  const { from, message = "", ...rest } = input;
  const start: Start = from === "message" ? { kind: from, text: message } : { kind: from === "cursor" ? "end" : from };
  const cursor = from === "cursor" ? editor?.selection.active : undefined;
  if (from === "cursor" && !cursor)
    throw new Error("Show the trace, and put the cursor where the model is to take over.");
  const { choices } = services;
  if (input.direction && "probe" in input.direction) choices.highlightProbe(input.direction.probe);
  else if (input.direction) choices.highlightFeature(input.direction.feature);
  await continuations.write(
    {
      ...rest,
      start,
      uri: document.uri.toString(),
      cursor: cursor && { line: cursor.line, character: cursor.character },
    },
    editor?.viewColumn,
  );
}

export async function steerTrace(services: Services): Promise<void> {
  const chosen = await chooseDirection(services, []);
  if (chosen) await continueTrace(services, chosen.direction);
}

export async function saveContinuation(services: Services, clicked?: unknown): Promise<void> {
  const saved = await services.continuations.save(clicked instanceof Uri ? clicked : services.readings.current?.uri);
  if (saved) await openTraces(services, saved);
}

function startField(starts: readonly Choice<From>[]): FormField<FormInput> {
  return {
    label: "Write",
    show: ({ from, message = "" }) =>
      from === "message" ? `a reply to "${message}"` : starts.find(({ value }) => value === from)?.label,
    async ask(input) {
      const from = (await window.showQuickPick(starts, { title: "Write", ignoreFocusOut: true }))?.value;
      if (from !== "message") return from && { from };
      const message = await window.showInputBox({
        title: "The User's Next Message",
        value: input.message,
        ignoreFocusOut: true,
      });
      return message ? { from, message } : undefined;
    },
  };
}

function directionField(services: Services): FormField<FormInput> {
  return {
    label: "Steer by",
    show: ({ direction }) => (direction ? describeDirection(direction) : "nothing"),
    ask: () => chooseDirection(services, [{ label: "Nothing" }]),
  };
}

/** @param nothing The rows that stand for no direction. */
async function chooseDirection(
  services: Services,
  nothing: readonly Action[],
): Promise<Pick<FormInput, "direction"> | undefined> {
  let chosen: Pick<FormInput, "direction"> | undefined;
  const choose = (direction?: Direction) => (chosen = { direction });
  const actions = featureActions(services, (feature) => choose({ feature })).then((features): Action[] => [
    ...nothing.map((action) => ({ ...action, run: () => choose() })),
    separator("Probes"),
    ...(services.server.status.lens?.probes ?? []).map((one) => probeAction(one, (probe) => choose({ probe }))),
    ...features,
  ]);
  await offer("Steer By", "A probe's direction, or a feature's, to add at the hook", actions);
  return chosen;
}

function settingField(name: SettingName): FormField<FormInput> {
  const { label, meaning, rule } = SETTINGS[name];
  return {
    label,
    show: (input) => {
      if (name !== "strength") return String(input[name]);
      return input.direction && `${input.strength} times the activations' norm`;
    },
    async ask(input) {
      const typed = await window.showInputBox({
        title: label,
        prompt: `${capitalise(meaning)}.`,
        value: String(input[name]),
        ignoreFocusOut: true,
        validateInput: (text) => (parseSetting(name, text) === undefined ? `Give ${rule}.` : undefined),
      });
      return { [name]: parseSetting(name, typed ?? "") ?? input[name] };
    },
  };
}
