/** The rows of an operation's form, made from its fields. */
import path from "node:path";
import { Uri, window, workspace } from "vscode";
import { type Field, parseField, type Values } from "../../protocol/fields";
import { DescribeData } from "../../protocol/probes";
import { capitalise } from "../../protocol/wording";
import { askForFile, askForFolder, askWhereToSave, requireTrustedFolder } from "../dialogs/files";
import type { FormField } from "../dialogs/form";
import { inert } from "../dialogs/messages";
import { pickMany, pickOne } from "../dialogs/questions";
import { chooseFiles } from "../dialogs/trace-files";
import { listLensChoices } from "../lenses/choose";
import { askForProbePath } from "../lenses/probes";
import type { Services } from "../services";

/** Undefined where the user backed out. */
type Answer = Promise<{ readonly value: unknown } | undefined>;

export function createFormField(services: Services, field: Field, fields: readonly Field[]): FormField<Values> {
  const { key, title = key } = field;
  return {
    label: title,
    show: (values) =>
      isApplicable(field, fields, values) ? formatValue(field, readValue(fields, values, key)) : undefined,
    async ask(values) {
      const answer = await askForValue(
        services,
        { ...field, title },
        readValue(fields, values, key),
        listTraceFiles(fields, values),
      );
      return answer && { [key]: answer.value };
    },
  };
}

export function isApplicable({ when = {} }: Field, fields: readonly Field[], values: Values): boolean {
  return Object.entries(when).every(([key, wanted]) => readValue(fields, values, key) === wanted);
}

function readValue(fields: readonly Field[], values: Values, key: string): unknown {
  return values[key] ?? fields.find((field) => field.key === key)?.default;
}

/** The paths in all the fields that hold trace files. */
export function listTraceFiles(fields: readonly Field[], values: Values): string[] {
  return fields.flatMap(({ key, control }) => (control === "trace files" ? listTexts(values[key]) : []));
}

export function toUris(files: readonly string[]): string[] {
  return files.map((file) => Uri.file(file).toString());
}

function listTexts(value: unknown): string[] {
  return [value].flat().flatMap((item) => (typeof item === "string" || typeof item === "number" ? String(item) : []));
}

function formatValue({ type, choices, control, blank }: Field, value: unknown): string {
  if (type === "boolean") return value ? "yes" : "no";
  const name = (item: string) =>
    control === "output" || control === "new folder"
      ? workspace.asRelativePath(item)
      : control && control !== "trace field" && control !== "lens"
        ? path.basename(item)
        : (choices.find((choice) => choice.value === item)?.label ?? item);
  return listTexts(value).map(name).join(", ") || (blank ?? "none");
}

async function askForValue(
  services: Services,
  field: Field & { title: string },
  value: unknown,
  files: string[],
): Answer {
  const { title, extension = "", isList } = field;
  const answer = (given: unknown) => (given === undefined ? undefined : { value: given });
  switch (field.control) {
    case "trace files": {
      const chosen = (await chooseFiles(toUris(listTexts(value)), [], isList))?.map((uri) => Uri.parse(uri).fsPath);
      return chosen && { value: isList ? chosen : chosen.at(0) };
    }
    case "trace field": {
      const items = services.server.client
        .sendRequest(DescribeData, { files: toUris(files) })
        .then(({ fields }) =>
          [undefined, ...fields].map((name) => ({ label: inert(name ?? "No field"), value: name })),
        );
      return window.showQuickPick(items, { title, ignoreFocusOut: true });
    }
    case "probe":
      return answer(await askForProbePath(services, title));
    case "lens": {
      const lenses = listLensChoices(services);
      if (!isList) return answer(await pickOne(title, lenses));
      const picked = await pickMany(title, lenses, listTexts(value));
      return picked && { value: picked.length > 0 ? picked : undefined };
    }
    case "folder": {
      const other = { value: "", label: "$(folder-opened) A folder…" };
      const picked = field.choices.length > 0 ? await pickOne(title, [...field.choices, other]) : "";
      return answer(picked === "" ? (await askForFolder(title))?.fsPath : picked);
    }
    case "new folder": {
      const shown = typeof value === "string" ? workspace.asRelativePath(value, false) : undefined;
      const typed = await askForText({ ...field, isRequired: true }, shown);
      return typed && { value: path.resolve(requireTrustedFolder(), String(typed.value)) };
    }
    case "file":
      return answer((await askForFile(title, extension ? { [extension]: [extension] } : undefined))?.fsPath);
    case "output":
      return answer(await askWhereToSave([path.parse(files.at(0) ?? "new").name], extension));
    case undefined:
      if (field.type === "boolean") return { value: !value };
      return field.choices.length > 0 ? askForChoice(field, value) : askForText(field, value);
  }
}

async function askForChoice(field: Field & { title: string }, value: unknown): Answer {
  const { title, type, choices, isList, blank } = field;
  if (type === "choice" && isList) {
    const picked = await pickMany(title, choices, listTexts(value ?? blank?.split(", ")));
    return picked && { value: picked.length > 0 ? picked : undefined };
  }
  const other = { label: isList ? "A list…" : "Another…", value: undefined };
  const hasNone = type === "choice" && blank !== undefined && !choices.some(({ label }) => label === blank);
  const none = hasNone ? [{ label: blank, value: undefined }] : [];
  const picked = await window.showQuickPick([...none, ...choices, ...(type === "choice" ? [] : [other])], {
    title,
    ignoreFocusOut: true,
  });
  return picked === other ? askForText(field, typeof value === "string" ? undefined : value) : picked;
}

async function askForText(field: Field, value: unknown): Answer {
  const { title, help, blank, isRequired } = field;
  const parse = (typed: string) => {
    if (typed.trim()) return parseField({ ...field, isRepeated: false }, typed.trim());
    return isRequired ? { problem: "It cannot be left empty." } : { value: undefined };
  };
  const typed = await window.showInputBox({
    title,
    prompt: `${capitalise(help)}.${blank ? ` Leave it empty for ${blank}.` : ""}`,
    value: listTexts(value).join(", "),
    ignoreFocusOut: true,
    validateInput(text) {
      const parsed = parse(text);
      return "problem" in parsed ? parsed.problem : undefined;
    },
  });
  const parsed = typed === undefined ? undefined : parse(typed);
  return parsed && "value" in parsed ? parsed : undefined;
}
