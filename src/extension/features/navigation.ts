/** A token stands for its feature as a name does for a symbol: it has references, and a definition. */
import { Disposable, languages, type Position, type TextDocument, window } from "vscode";
import { DefinitionRequest, ReferencesRequest } from "vscode-languageclient/node";
import { FeaturesAt } from "../../protocol/features";
import { PAGE_SCHEME, TRACE_LANGUAGE } from "../../protocol/lsp";
import { reportFailure } from "../dialogs/messages";
import type { Services } from "../services";
import { keepInSight } from "./page";
import { ReferencesTree } from "./references-tree";

export const TRACES = [{ scheme: PAGE_SCHEME }, { language: TRACE_LANGUAGE }];

export function registerNavigation({ server: { client }, list, choices }: Services): Disposable {
  const getPlace = (document: TextDocument, position: Position) => ({
    ...client.code2ProtocolConverter.asTextDocumentPositionParams(document, position),
    dataset: list.file?.toString(),
  });
  const tree = new ReferencesTree();
  return Disposable.from(
    languages.registerDefinitionProvider(TRACES, {
      async provideDefinition(document, position, token) {
        const found = await client.sendRequest(DefinitionRequest.type, getPlace(document, position), token);
        keepInSight(window.visibleTextEditors.find((editor) => editor.document === document)?.viewColumn);
        return client.protocol2CodeConverter.asDefinitionResult(found);
      },
    }),
    languages.registerReferenceProvider(TRACES, {
      async provideReferences(document, position, context, token) {
        const pending = tree.takePending();
        if (pending) return pending;
        const place = getPlace(document, position);
        try {
          const features = await client.sendRequest(FeaturesAt, {
            uri: place.textDocument.uri,
            position: place.position,
          });
          if (features.length === 0) return undefined;
          // The tint says which feature the references are of, here and in each of them.
          choices.tintFeature(features[0].index);
          const found = await client.sendRequest(ReferencesRequest.type, { ...place, context }, token);
          const references = (await client.protocol2CodeConverter.asReferences(found)) ?? [];
          await tree.selectFirst(document, position, references);
          return references;
        } catch (error) {
          // The editor would only say that there are none.
          reportFailure(error);
          return undefined;
        }
      },
    }),
  );
}
