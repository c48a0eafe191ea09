import { createHash } from "node:crypto";
import { RESULT_ELEMENT, type Result } from "../protocol/results";
import { readText } from "../store/files";
import type { Output } from "../store/output";
import { installPath } from "../store/paths";

/** A page that needs no other file and no network. It draws the result with the editor's own code. */
export async function writeResultPage(output: Output, result: Result): Promise<void> {
  const [script, style] = await Promise.all(
    ["main.js", "style.css"].map((file) => readText(installPath("dist", "exported", file))),
  );
  const policy = `default-src 'none'; script-src ${buildCspSource(script)}; style-src ${buildCspSource(style)}`;
  // Without a "<", no text in the result can end its element.
  const data = JSON.stringify(withoutPaths(result)).replaceAll("<", "\\u003c");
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

function withoutPaths(result: Result): Result {
  return result;
}

function buildCspSource(inline: string): string {
  return `'sha256-${createHash("sha256").update(inline).digest("base64")}'`;
}
