/** A token stands for its feature as a name does for a symbol: it has references, and a definition. */
import { Disposable, languages, type Position, type TextDocument } from "vscode";
import { DefinitionRequest, ReferencesRequest } from "vscode-languageclient/node";
import { FeaturesAt } from "../../protocol/features";
import { PAGE_SCHEME, TRACE_LANGUAGE } from "../../protocol/lsp";
import { reportFailure } from "../dialogs/messages";
import type { Services } from "../services";

export const TRACES = [{ scheme: PAGE_SCHEME }, { language: TRACE_LANGUAGE }];

export function registerNavigation({ server: { client }, list, choices }: Services): Disposable {
  const getPlace = (document: TextDocument, position: Position) => ({
    ...client.code2ProtocolConverter.asTextDocumentPositionParams(document, position),
    dataset: list.file?.toString(),
  });
  return Disposable.from(
    languages.registerDefinitionProvider(TRACES, {
      provideDefinition: async (document, position, token) =>
        client.protocol2CodeConverter.asDefinitionResult(
          await client.sendRequest(DefinitionRequest.type, getPlace(document, position), token),
        ),
    }),
    languages.registerReferenceProvider(TRACES, {
      async provideReferences(document, position, context, token) {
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
          return await client.protocol2CodeConverter.asReferences(found);
        } catch (error) {
          // The editor would only say that there are none.
          reportFailure(error);
          return undefined;
        }
      },
    }),
  );
}
