import path from "node:path";
import { Uri } from "vscode";
import type { ExportInput } from "../../operations/export/spec";
import { GetDocumentTrace } from "../../protocol/lsp";
import { askWhereToSave } from "../dialogs/files";
import { choiceField } from "../dialogs/form";
import type { Behaviour } from "../operations/behaviour";

interface Exporting extends ExportInput {
  readonly scope: "file" | "trace";
}

export const exporting: Behaviour<Exporting> = {
  /** The trace on screen is offered too, also where it is a selection or a continuation that no file holds. */
  start: ({ readings }, found) =>
    Promise.resolve(
      readings.current && !found.file
        ? { file: Uri.parse(readings.current.uri.toString()).fsPath, scope: "trace" }
        : found,
    ),

  fields: ({ readings }) => ({
    ...(readings.current && {
      scope: choiceField<Partial<Exporting>, "scope">("Which traces", "scope", [
        { value: "file", label: "All in the file" },
        { value: "trace", label: "This trace" },
      ]),
    }),
  }),

  async prepare({ readings, server }, { scope, ...values }) {
    const uri = scope === "trace" ? readings.current?.uri.toString() : undefined;
    const shown = uri === undefined ? undefined : await server.client.sendRequest(GetDocumentTrace, { uri });
    const input = { ...values, ...(shown as Pick<ExportInput, "file" | "trace"> | undefined) };
    const name = path.parse(uri === undefined ? (input.file ?? "") : Uri.parse(uri).path).name;
    const out = await askWhereToSave([name, input.what ?? "activations"], "safetensors");
    return out === undefined ? undefined : { ...input, out };
  },
};
