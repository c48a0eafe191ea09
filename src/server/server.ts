import { createConnection, TextDocumentSyncKind } from "vscode-languageserver/node";
import { version } from "../../package.json";
import type { AnalyserOptions } from "../analysis/analyser";
import * as protocol from "../protocol/lsp";
import { Client } from "./client";
import { Context } from "./context";
import { buildOptions } from "./lens-manager";
import { serveAsk } from "./requests/ask";
import { serveFeatures } from "./requests/features";
import { serveFiles } from "./requests/files";
import { serveLenses } from "./requests/lenses";
import { serveProbes } from "./requests/probes";
import { serveReadings } from "./requests/readings";
import { serveReview } from "./requests/review";

const AREAS = [serveFiles, serveLenses, serveReadings, serveProbes, serveFeatures, serveAsk, serveReview];

/** Serves LSP on stdio. The extension sends lens settings of its own; any other client gets these. */
export function serve(options: AnalyserOptions): void {
  const connection = createConnection(process.stdin, process.stdout);
  const client = new Client(connection);
  const context = new Context(client, options);
  const { documents, lens } = context;

  connection.onInitialize(({ capabilities, initializationOptions }) => {
    const start = (initializationOptions as Partial<protocol.InitializationOptions> | null | undefined)?.tracescope;
    client.capabilities = capabilities;
    if (start) {
      client.isExtension = true;
      context.view = start.view;
      if (start.isBlind) context.files.blindGuard.putOn();
      lens.options = buildOptions(start.settings);
    }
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
  connection.onShutdown(() => lens.dispose());

  connection.onDidOpenTextDocument(({ textDocument }) => documents.open(textDocument));
  connection.onDidChangeTextDocument(({ textDocument: { uri, version }, contentChanges }) =>
    documents.change(uri, version, contentChanges),
  );
  connection.onDidCloseTextDocument(({ textDocument }) => documents.close(textDocument.uri));
  connection.onNotification(protocol.ReadInPlace, ({ uri, range }) => documents.readInPlace(uri, range));
  connection.onNotification(protocol.SetView, (view) => {
    context.view = view;
    documents.redraw();
  });
  connection.onNotification(protocol.Retry, () => {
    lens.forgetRefusal();
    documents.readAgain((reading) => reading.failure !== undefined);
  });

  for (const serveArea of AREAS) serveArea(context);
  connection.listen();
}
