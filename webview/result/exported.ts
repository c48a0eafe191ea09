/** A result in a file of its own. */
import { RESULT_ELEMENT } from "../../src/protocol/result-panel";
import type { ResultPage } from "../../src/protocol/sections";
import { renderPage } from "./page";

const page = JSON.parse(document.getElementById(RESULT_ELEMENT)?.textContent ?? "") as ResultPage;
document.title = page.title;
document.body.append(renderPage(page));
