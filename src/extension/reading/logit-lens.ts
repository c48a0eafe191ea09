import { window } from "vscode";
import type { LogitLensInput } from "../../operations/logit-lens/spec";
import { GetSelectedTokens } from "../../protocol/explain";
import { GetDocumentTrace } from "../../protocol/lsp";
import type { Behaviour } from "../operations/behaviour";
import { currentDocument } from "./commands";

export const showingLogitLens: Behaviour<LogitLensInput> = {
  reusesTab: () => true,

  async start(services) {
    const { client } = services.server;
    const document = currentDocument(services);
    const editor = [window.activeTextEditor, ...window.visibleTextEditors].find((one) => one?.document === document);
    if (!editor) throw new Error("Select some text in a trace first.");
    const uri = document.uri.toString();
    const range = client.code2ProtocolConverter.asRange(editor.selection);
    const tokens = await client.sendRequest(GetSelectedTokens, { uri, range });
    const shown = await client.sendRequest(GetDocumentTrace, { uri });
    return { ...(shown as Pick<LogitLensInput, "file" | "trace">), tokens };
  },
};
