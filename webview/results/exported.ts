/** A result in a file of its own. */
import { RESULT_ELEMENT, type Result, getResultTitle } from "../../src/protocol/results";
import { renderResultPage } from "./page";

const result = JSON.parse(document.getElementById(RESULT_ELEMENT)?.textContent ?? "") as Result;
document.title = getResultTitle(result);
document.body.append(renderResultPage(result));
