/** A result in the editor. */
import type { ToResults } from "../../src/protocol/results";
import { button } from "../controls";
import type { Editor } from "../parts";
import { redraw } from "../redraw";
import { renderResultPage } from "./page";

const vscode = acquireVsCodeApi();
const editor: Editor = {
  send: (message) => vscode.postMessage(message),
  button: (text, message) => button(text, () => editor.send(typeof message === "function" ? message() : message)),
};

window.addEventListener("message", ({ data: { result, field, isWorking } }: MessageEvent<ToResults>) => {
  redraw(renderResultPage(result, { ...editor, isWorking }));
  if (field === undefined) return;
  const asked = [...document.querySelectorAll("details")].find(({ dataset }) => dataset.field === field);
  asked?.toggleAttribute("open", true);
  asked?.querySelector("summary")?.focus();
  asked?.scrollIntoView({ block: "nearest" });
});
editor.send({ kind: "ready" });
