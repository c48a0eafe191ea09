import path from "node:path";
import { URI } from "vscode-uri";
import { listSections } from "../../../analysis/presenting/page-sections";
import { showOnOneLine } from "../../../protocol/wording";
import { LEGEND_BLANK, PAGE_SCHEME } from "../../../protocol/lsp";
import { addressIn, type PageAddress } from "../../../protocol/pages";
import { layOut, type TracePage } from "../../../traces/editor-map";
import type { Trace, Turn } from "../../../traces/trace";

/** A page is addressed by id, so that it stays with its trace when rows move. Its path is only its name. */
export function buildPageUri(
  file: string,
  id: string,
  { folder, lead = "" }: { folder?: string; lead?: string } = {},
): string {
  const name = path.basename(file).replace(/\.\w+(\.gz)?$/i, "");
  return buildUri(`${lead}${name} · ${id}`, { file, id }, folder);
}

/**
 * A page as one of several references. VS Code sorts those by their addresses, so the rank leads the name. It opens on
 * the one whose address starts most like the current page's, so only the first stays in that page's folder.
 */
export function buildRankedPageUri(file: string, id: string, rank: number, title: string): string {
  const lead = `${String(rank).padStart(2, "0")} · ${title} · `;
  return buildPageUri(file, id, { lead, folder: rank === 1 ? undefined : "Trace references" });
}

/** It names the trace by its hash too, so that no vote goes to another than was read. An id such as "fake-3" stays off a rater's tab. */
export function pageInReview(
  file: string,
  { id, traceHash: hash }: { id: string; traceHash: string },
  place: number,
  isRaters: boolean,
): string {
  return isRaters
    ? buildUri(`Review no. ${place + 1}`, { file, id, hash, rater: "" })
    : buildUri(`Decision on ${id}`, { file, id, hash });
}

export function parsePageAddress(page: string): PageAddress {
  return addressIn(URI.parse(page).query);
}

/** The fields come last, so that the turns lie in the same place with and without them. */
export function layOutPage(title: string, turns: readonly Turn[], fields?: Trace["fields"]): TracePage {
  return layOut([showOnOneLine(title), LEGEND_BLANK], listSections(turns, fields));
}

function buildUri(title: string, address: Record<string, string>, folder = "Trace Scope"): string {
  const tab = showOnOneLine(title.slice(0, 200).toWellFormed()).replace(/[/\\]/g, "∕");
  const query = new URLSearchParams(address).toString();
  return URI.from({ scheme: PAGE_SCHEME, path: `/${folder}/${tab}`, query }).toString();
}
