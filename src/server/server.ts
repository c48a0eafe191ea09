import {
  type CancellationToken,
  createConnection,
  LSPErrorCodes,
  ResponseError,
  TextDocumentSyncKind,
} from "vscode-languageserver/node";
import { version } from "../../package.json";
import { type Answer, describeFailure, type EditorOptions, openEditor } from "../api/editor";
import { listOperations } from "../api/front-end";
import type { InitializationOptions } from "../protocol/lsp";
import * as STUDIES from "../studies";
import { LspClient } from "./client";

/** Serves LSP on stdio. The extension sends lens settings of its own; any other client gets these. */
export function serve(options: EditorOptions): void {
  const connection = createConnection(process.stdin, process.stdout);
  const client = new LspClient(connection);
  const editor = openEditor(client, options, listOperations(STUDIES));
  const { documents } = editor;

  connection.onInitialize(({ capabilities, initializationOptions }) => {
    const chosen = (initializationOptions as Partial<InitializationOptions> | null | undefined)?.tracescope;
    client.capabilities = capabilities;
    client.isExtension = !!chosen;
    if (chosen) editor.restore(chosen);
    return {
      serverInfo: { name: "tracescope", version },
      capabilities: {
        textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental },
        hoverProvider: true,
        renameProvider: { prepareProvider: true },
        referencesProvider: true,
        // Only the extension can show a feature's page.
        definitionProvider: client.isExtension,
      },
    };
  });
  connection.onShutdown(() => editor.close());

  connection.onDidOpenTextDocument(({ textDocument }) => documents.open(textDocument));
  connection.onDidChangeTextDocument(({ textDocument: { uri, version }, contentChanges }) =>
    documents.change(uri, version, contentChanges),
  );
  connection.onDidCloseTextDocument(({ textDocument }) => documents.close(textDocument.uri));

  connection.onHover(toLspHandler(editor.hover));
  connection.onDefinition(toLspHandler(editor.definition));
  connection.onReferences(toLspHandler(editor.references));
  connection.onPrepareRename(toLspHandler(editor.prepareRename));
  connection.onRenameRequest(toLspHandler(editor.rename));
  for (const { method, answer } of editor.requests) connection.onRequest(method, toLspHandler(answer));
  for (const { method, receive } of editor.notifications) connection.onNotification(method, receive);
  connection.listen();
}

function toLspHandler<Params, Result>(answer: Answer<Params, Result>) {
  return async (params: Params, token: CancellationToken): Promise<Result> => {
    const controller = new AbortController();
    token.onCancellationRequested(() => controller.abort());
    try {
      return await answer(params, controller.signal);
    } catch (error) {
      const { message, isCancellation } = describeFailure(error);
      throw new ResponseError(isCancellation ? LSPErrorCodes.RequestCancelled : LSPErrorCodes.RequestFailed, message);
    }
  };
}
