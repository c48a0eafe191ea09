import { setImmediate } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { runJob } from "../../../analysis/jobs/run-job";
import type { TraceFile } from "../../../analysis/trace-file";
import type { Arrangement, ListedTrace, TraceList } from "../../../protocol/files";
import { showOnOneLine } from "../../../protocol/wording";
import { InputError } from "../../../store/errors";
import { buildPageUri } from "../files/pages";
import { CachedScores } from "./cached-scores";
import { explainNoMatch, parseFilter } from "./filter";
import type { Scores } from "./scores";
import { Search } from "./search";

/** A row's first words come from the disk. A hover takes some ten turns of the event loop, and waits this long at each. */
const SLICE_MS = 1;

/** The numbers of some traces, in the list's order. */
export type Numbers = Pick<Uint32Array, "length" | "at" | "indexOf">;

export interface Arranged extends Pick<TraceList, "unjudged" | "sortedAmong" | "whyNoMatch"> {
  readonly numbers: Numbers;
}

interface Ranking {
  readonly key: string;
  readonly order: Uint32Array;
  readonly scored: number;
}

/** One file's traces, filtered and sorted. */
export class Listing {
  readonly cachedScores: CachedScores;
  private search?: Search;
  private byName?: { readonly key: string; readonly order: Promise<Uint32Array> };
  private byScore?: Ranking;
  private latest?: { readonly key: string; readonly arranged: Arranged };
  private readonly openings = new LRUCache<number, string>({ max: 5000 });

  constructor(
    private readonly file: TraceFile,
    private readonly scores: Scores,
    private readonly onChange: () => void,
  ) {
    this.cachedScores = new CachedScores(file, scores);
  }

  get state(): TraceList["state"] {
    return this.search?.isRunning ? "searching" : this.cachedScores.isRunning ? "recalling" : "whole";
  }

  countScored(probe: string | undefined): number {
    const { index } = this.file;
    const scores = this.scores.of(probe);
    let count = 0;
    for (let number = 0; number < index.length && scores?.size; number++) if (scores.has(index.getKey(number))) count++;
    return count;
  }

  async arrange(arrangement: Arrangement): Promise<Arranged> {
    const { order, probe } = arrangement;
    const { index } = this.file;
    const filter = parseFilter(arrangement.filter, index);
    const found = await this.searchTerms(filter.texts);
    const byName = order === "Id" || order === "Label" ? await this.orderByName(order) : undefined;
    const ranking = (this.byScore = order.includes("score") ? this.rank(arrangement) : undefined);

    // The usual case needs no list, which would be made again for each batch of a million traces.
    if (order === "File order" && filter.isEmpty)
      return { numbers: { length: index.length, at: (place) => place, indexOf: (number) => number }, unjudged: 0 };

    const verdicts = filter.flags.length > 0 && [probe, this.scores.version];
    const key = JSON.stringify([
      order,
      arrangement.filter,
      index.length,
      found?.length,
      byName?.length,
      ranking?.key,
      ranking?.scored,
      verdicts,
    ]);
    if (this.latest?.key === key) return this.latest.arranged;

    const isFound = found && new Uint8Array(index.length);
    if (isFound) for (const number of found) isFound[number] = 1;
    // The traces that a file has gained since it was ranked come last.
    const all = byName ?? new Uint32Array(index.length).map((_, place) => ranking?.order.at(place) ?? place);
    const scores = this.scores.of(probe);
    let unjudged = 0;
    const matches = (number: number) => {
      if (isFound?.[number] === 0 || !filter.tests.every((test) => test(number))) return false;
      if (filter.flags.length === 0) return true;
      const score = scores?.get(index.getKey(number));
      if (score === undefined) unjudged++;
      return filter.flags.every((flag) => score?.isFlagged === flag);
    };
    const numbers = filter.isEmpty ? all : all.filter(matches);
    const whyNoMatch = numbers.length === 0 ? explainNoMatch(filter, index, !!found?.length) : undefined;
    return (this.latest = { key, arranged: { numbers, unjudged, sortedAmong: ranking?.scored, whyNoMatch } }).arranged;
  }

  sortAgain(): void {
    this.byScore = this.latest = undefined;
  }

  async describeRange(
    numbers: Numbers,
    { from, count }: { from: number; count: number },
    probe: string | undefined,
  ): Promise<ListedTrace[]> {
    const rows: ListedTrace[] = [];
    let began = performance.now();
    for (let place = from; place < Math.min(from + count, numbers.length); place++) {
      rows.push(this.describe(numbers.at(place) ?? 0, place, probe));
      if (performance.now() - began < SLICE_MS) continue;
      await setImmediate();
      began = performance.now();
    }
    return rows;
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
      score: this.scores.of(probe)?.get(index.getKey(number)),
    };
  }

  dispose(): void {
    this.search?.cancel();
    this.cachedScores.cancel();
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

  /**
   * Traces without a score go last, whichever way the rest are sorted. The order then stays as it is while single
   * scores come in: opening a trace scores it, and whoever steps through a list that moves would go in circles.
   */
  private rank({ order, probe, sortedAt }: Arrangement): Ranking {
    const key = JSON.stringify([order, probe, sortedAt, this.scores.batches]);
    if (this.byScore?.key === key) return this.byScore;
    const { index } = this.file;
    const [scores, direction] = [this.scores.of(probe), order === "Highest score first" ? -1 : 1];
    const scored: { number: number; value: number }[] = [];
    const all = new Uint32Array(index.length).map((_, number) => number);
    const rest = all.filter((number) => {
      const score = scores?.get(index.getKey(number));
      if (score) scored.push({ number, value: direction * score.value });
      return !score;
    });
    all.set(scored.sort((a, b) => a.value - b.value).map(({ number }) => number));
    all.set(rest, scored.length);
    return { key, order: all, scored: this.countScored(probe) };
  }
}
