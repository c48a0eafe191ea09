/** A feature's page. It is drawn again as each of its parts arrives. */
import type { FeaturePage, FromFeaturePage } from "../../src/protocol/features";
import { redraw } from "../redraw";
import { renderFeaturePage } from "./page";

const vscode = acquireVsCodeApi();
const send = (message: FromFeaturePage) => vscode.postMessage(message);

window.addEventListener("message", ({ data }: MessageEvent<FeaturePage>) => redraw(renderFeaturePage(data, send)));
send({ kind: "ready" });
