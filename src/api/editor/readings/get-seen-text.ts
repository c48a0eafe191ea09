import type { GetSeenText } from "../../../protocol/lsp";
import { EditorMap } from "../../../traces/editor-map";
import type { RequestHandlerFn } from "../context";

export const getSeenText: RequestHandlerFn<typeof GetSeenText> = async ({ documents }, { uri }) => {
  const { analysis } = await documents.requireReading(uri).until(() => true);
  const { input } = analysis;
  const map = new EditorMap([input], [{ line: 0, character: 0 }]);
  return {
    // The editor would take a U+FEFF at the start for a byte order mark and drop it. U+2060 is its twin.
    text: input.text.replace(/^\uFEFF/, "\u2060"),
    tokens: input.tokens.map((token, position) => ({
      id: token.id,
      range: map.getRange(0, token.span),
      role: token.place?.role,
      isScored: analysis.isScored(position),
    })),
  };
};
