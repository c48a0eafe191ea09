import { LRUCache } from "lru-cache";
import { runJob } from "../../../analysis/jobs/run-job";
import type { TraceFile } from "../../../analysis/trace-file";
import { showOnOneLine } from "../../../analysis/wording";
import type { Arrangement, ListedTrace } from "../../../protocol/files";
import { InputError } from "../../../store/errors";
import { normaliseLabel } from "../../../traces/labels";
import { buildPageUri } from "../files/pages";
import type { Scores } from "./scores";
import { Search } from "./search";

/** A word, or some in quotes. */
const TERM = /(?:[^\s"]|"[^"]*"?)+/g;

/** The numbers of some traces, in the list's order. */
export type Numbers = Pick<Uint32Array, "length" | "at" | "indexOf">;

/** One file's traces, filtered and sorted. */
export class Listing {
  private search?: Search;
  private byName?: { readonly key: string; readonly order: Promise<Uint32Array> };
  private latest?: { readonly key: string; readonly numbers: Numbers };
  private readonly openings = new LRUCache<number, string>({ max: 5000 });

  constructor(
    private readonly file: TraceFile,
    private readonly scores: Scores,
    private readonly onChange: () => void,
  ) {}

  get isSearching(): boolean {
    return this.search?.isRunning ?? false;
  }

  get scored(): number {
    const { index } = this.file;
    let count = 0;
    for (let number = 0; number < index.length && !this.scores.isEmpty; number++)
      if (this.scores.has(index.getKey(number))) count++;
    return count;
  }

  /** Every term of the filter has to match. */
  async arrange({ order, filter, probe }: Arrangement): Promise<Numbers> {
    const { index } = this.file;
    const terms = (filter.toLowerCase().match(TERM) ?? []).map((term) => term.replaceAll('"', "")).filter(Boolean);
    const tests = terms.flatMap((term) => this.buildPredicate(term, probe) ?? []);
    const found = await this.searchTerms(terms.filter((term) => !this.buildPredicate(term, probe)));
    const byName = order === "Id" || order === "Label" ? await this.orderByName(order) : undefined;

    // The usual case needs no list, which would be made anew for each batch of a million traces.
    if (order === "File order" && terms.length === 0)
      return { length: index.length, at: (place) => place, indexOf: (number) => number };

    const usesScores = order.includes("score") || filter.includes("flagged");
    const key = JSON.stringify([
      order,
      filter,
      index.length,
      found?.length,
      byName?.length,
      usesScores && [probe, this.scores.version],
    ]);
    if (this.latest?.key === key) return this.latest.numbers;
    const isFound = found && new Uint8Array(index.length);
    if (isFound) for (const number of found) isFound[number] = 1;
    const all = byName ?? new Uint32Array(index.length).map((_, number) => number);
    const kept =
      terms.length === 0 ? all : all.filter((number) => isFound?.[number] !== 0 && tests.every((test) => test(number)));
    const numbers = order.includes("score")
      ? this.sortByScore(kept, order === "Highest score first" ? -1 : 1, probe)
      : kept;
    return (this.latest = { key, numbers }).numbers;
  }

  describe(number: number, place: number, probe: string | undefined): ListedTrace {
    const { index, source } = this.file;
    const label = index.getLabel(number);
    return {
      id: showOnOneLine(index.ids[number].slice(0, 200)),
      page: buildPageUri(source.path, index.ids[number]),
      place,
      label: label === null ? null : showOnOneLine(String(label).slice(0, 200)),
      positive: index.isPositive(number),
      firstWords: this.firstWords(number),
      score: this.scores.of(index.getKey(number), probe),
    };
  }

  dispose(): void {
    this.search?.cancel();
  }

  private firstWords(number: number): string {
    try {
      const words = this.openings.get(number) ?? showOnOneLine(this.file.index.firstWords(number));
      this.openings.set(number, words);
      return words;
    } catch (error) {
      // The file has just changed, and its new list is on the way.
      if (error instanceof InputError) return "…";
      throw error;
    }
  }

  /** For the terms that the index can answer. The others need the texts. */
  private buildPredicate(term: string, probe: string | undefined): ((number: number) => boolean) | undefined {
    const { index } = this.file;
    if (term === "is:flagged" || term === "is:unflagged")
      return (number) => this.scores.of(index.getKey(number), probe)?.isFlagged === (term === "is:flagged");
    if (term === "is:positive" || term === "is:negative")
      return (number) => index.isPositive(number) === (term === "is:positive");
    if (!term.startsWith("label:")) return undefined;
    const wanted = normaliseLabel(term.slice("label:".length));
    const labels = new Set(
      [null, ...index.labelCounts.keys()].filter((label) => normaliseLabel(label ?? "") === wanted),
    );
    return (number) => labels.has(index.getLabel(number));
  }

  private async searchTerms(terms: readonly string[]): Promise<readonly number[] | undefined> {
    if (this.search?.terms.join("\n") !== terms.join("\n")) {
      this.search?.cancel();
      this.search = terms.length > 0 ? new Search(this.file, terms, this.onChange) : undefined;
    }
    const { search } = this;
    await search?.catchUp();
    return search?.found;
  }

  private orderByName(order: "Id" | "Label"): Promise<Uint32Array> {
    const { index } = this.file;
    const key = `${order} ${index.length}`;
    if (this.byName?.key === key) return this.byName.order;
    const names = order === "Id" ? index.ids : index.ids.map((_, number) => String(index.getLabel(number) ?? ""));
    return (this.byName = { key, order: runJob("orderOfNames", names) }).order;
  }

  /** Traces without a score go last, whichever way the rest are sorted. */
  private sortByScore(numbers: Uint32Array, direction: 1 | -1, probe: string | undefined): Uint32Array {
    const scored: { number: number; value: number }[] = [];
    const rest = numbers.filter((number) => {
      const score = this.scores.of(this.file.index.getKey(number), probe);
      if (score) scored.push({ number, value: direction * score.value });
      return !score;
    });
    const sorted = new Uint32Array(numbers.length);
    sorted.set(scored.sort((a, b) => a.value - b.value).map(({ number }) => number));
    sorted.set(rest, scored.length);
    return sorted;
  }
}
