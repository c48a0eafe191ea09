import { type Hover, MarkupKind } from "vscode-languageserver-types";
import { describeTokens } from "../../../analysis/presenting/hover";
import { plain } from "../../../analysis/presenting/markdown";
import { curveInView } from "../../../analysis/presenting/presenter";
import type { AtPosition } from "../../../protocol/reading";
import { Withheld } from "../../../session/blind-guard";
import { getErrorMessage } from "../../../store/errors";
import type { Handler } from "../context";
import { tokensAt } from "./token-ranges";

/** Answers as soon as the token under the mouse has been read. */
export const hover: Handler<AtPosition, Hover | null> = async (context, { textDocument, position }) => {
  const { client, documents, view } = context;
  const { uri } = textDocument;
  // The extension has a button to try again. In other editors, a hover is the only way to ask.
  if (!client.isExtension) documents.readAgain((reading) => reading === documents.getReading(uri) && !!reading.failure);
  const reading = documents.getReading(uri);
  if (!reading) return null;
  try {
    const tokens = tokensAt((await reading.until(() => true)).ranges, position);
    if (tokens.length === 0) return null;
    const tokenized = await reading.until(({ analysis }) => tokens.every((token) => token < analysis.rows.length));
    await reading.untilPredicted(Math.max(...tokens));
    const { analysis } = tokenized;
    const onShown = (features: readonly number[]) => context.descriptions.lookUp(analysis.lens, features);
    const options = { curve: curveInView(analysis, view), hasLinks: client.isExtension, onShown };
    const value = await describeTokens(analysis, tokens, options);
    return { contents: { kind: MarkupKind.Markdown, value }, range: tokenized.ranges[tokens[0]] };
  } catch (error) {
    return reading.isCancelled || error instanceof Withheld
      ? null
      : { contents: { kind: MarkupKind.Markdown, value: plain(getErrorMessage(error)) } };
  }
};
