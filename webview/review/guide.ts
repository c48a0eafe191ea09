import { Lexer, type MarkedToken, type Token } from "marked";
import { element } from "../element";

/** The guide's Markdown as elements. Markup, links and images in it stay text, since anyone on the team may edit it. */
export function renderGuide(markdown: string): (Node | string)[] {
  return renderNodes(Lexer.lex(markdown));
}

function renderNodes(tokens: readonly Token[] = []): (Node | string)[] {
  return (tokens as MarkedToken[]).flatMap(renderNode);
}

function renderNode(token: MarkedToken): (Node | string)[] {
  const around = (tag: string, tokens?: Token[]) => element(tag, {}, ...renderNodes(tokens));
  switch (token.type) {
    case "heading":
      return [around(token.depth === 1 ? "h3" : "h4", token.tokens)];
    case "paragraph":
      return [around("p", token.tokens)];
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return [around(token.type, token.tokens)];
    case "list":
      return [element(token.ordered ? "ol" : "ul", {}, ...token.items.map((item) => around("li", item.tokens)))];
    case "table": {
      const rows = [token.header, ...token.rows].map((cells) =>
        cells.map((cell) => around(cell.header ? "th" : "td", cell.tokens)),
      );
      return [element("table", {}, ...rows.map((cells) => element("tr", {}, ...cells)))];
    }
    case "code":
    case "codespan":
      return [element(token.type === "code" ? "pre" : "code", {}, token.text)];
    case "hr":
    case "br":
      return [element(token.type)];
    case "text":
      return token.tokens ? renderNodes(token.tokens) : [token.text];
    case "escape":
      return [token.text];
    default:
      return [token.raw];
  }
}
