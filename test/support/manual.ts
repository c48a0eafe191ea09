import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { marked } from "marked";
import { ROOT } from "./files";

export const PAGES = readdirSync(path.join(ROOT, "docs")).map((name) => `docs/${name}`);

/** A Markdown file's tokens of some types, however deep they lie in lists and tables. */
export function readTokens(page, ...types) {
  const tokens = marked.lexer(readFileSync(path.join(ROOT, page), "utf8"));
  const found = [];
  void marked.walkTokens(tokens, (token) => void (types.includes(token.type) && found.push(token)));
  return found;
}

export const readCodeBlocks = (page, language) =>
  readTokens(page, "code").flatMap(({ lang, text }) => (lang === language ? [text] : []));

/** The commands of a page's shell examples, in their order, each on one line. */
export const readCommands = (page) =>
  readCodeBlocks(page, "sh")
    .flatMap((text) => text.replaceAll(/\\\n\s*/g, "").split("\n"))
    .filter((line) => /^[^#\s]/.test(line));
