/** A result in the editor. */
import type { ToResultPanel } from "../../src/protocol/result-panel";
import { button } from "../controls";
import { redraw } from "../redraw";
import type { Editor } from "./editor";
import { renderPage } from "./page";

const vscode = acquireVsCodeApi();
const send: Editor["send"] = (message) => vscode.postMessage(message);

window.addEventListener("message", ({ data: { page, reveal, isWorking } }: MessageEvent<ToResultPanel>) => {
  redraw(renderPage(page, { send, button, isWorking }));
  const asked = [...document.querySelectorAll("summary")].find(({ textContent }) => textContent === reveal);
  asked?.parentElement?.toggleAttribute("open", true);
  asked?.focus();
  asked?.parentElement?.scrollIntoView({ block: "nearest" });
});
send({ kind: "ready" });
