import { createHash } from "node:crypto";
import { RESULT_ELEMENT } from "../protocol/result-panel";
import type { ResultPage, RichCell, Section } from "../protocol/sections";
import { readText } from "../store/files";
import type { Output } from "../store/output";
import { installPath } from "../store/paths";

/** A page that needs no other file and no network. It is drawn by the editor's own code. */
export async function writePage(output: Output, { title, sections }: ResultPage): Promise<void> {
  const [script, style] = await Promise.all(
    ["main.js", "style.css"].map((file) => readText(installPath("dist", "exported", file))),
  );
  const policy = `default-src 'none'; script-src ${hashSource(script)}; style-src ${hashSource(style)}`;
  // An action may hold a path of the machine. Without a "<", no text in the result can end its element.
  const data = JSON.stringify({ title, sections: keepDrawn(sections) }, (key, value: unknown) =>
    key === "action" ? undefined : isRerun(value) ? "" : value,
  ).replaceAll("<", "\\u003c");
  const page = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8" />
    <meta name="viewport" content="width=device-width" />
    <meta name="color-scheme" content="light dark" />
    <meta http-equiv="Content-Security-Policy" content="${policy}" />
    <title>Trace Scope</title>
    <style>${style}</style>
  </head>
  <body>
    <noscript>This page draws its figures with JavaScript. Open it in a browser.</noscript>
    <script type="application/json" id="${RESULT_ELEMENT}">${data}</script>
    <script>${script}</script>
  </body>
</html>
`;
  await output.writeSealed((receipt) => (receipt === undefined ? page : `${page}<!-- ${receipt} -->\n`));
}

function keepDrawn(sections: readonly Section[]): Section[] {
  return sections
    .filter(({ kind, only = "page" }) => only === "page" && kind !== "buttons")
    .map((section) => (section.kind === "group" ? { ...section, sections: keepDrawn(section.sections) } : section));
}

/** Such a cell is a button, whose words mean nothing without the editor. */
function isRerun(value: unknown): boolean {
  return (value as Partial<RichCell> | null | undefined)?.action?.kind === "rerun";
}

function hashSource(inline: string): string {
  return `'sha256-${createHash("sha256").update(inline).digest("base64")}'`;
}
