import path from "node:path";
import { LRUCache } from "lru-cache";
import { URI } from "vscode-uri";
import type { TraceFile } from "../../../analysis/trace-file";
import { describeLabel } from "../../../analysis/wording";
import { ListChanged } from "../../../protocol/files";
import { InputError } from "../../../store/errors";
import type { TracePage } from "../../../traces/editor-map";
import { hashTrace, type Trace } from "../../../traces/trace";
import type { Client } from "../client";
import { throttled } from "../throttle";
import type { BlindGuard } from "../../../session/blind-guard";
import type { Session } from "../../../session/session";
import { GrowingTraces } from "./growing-traces";
import { type FileSurroundings, OpenFile } from "./open-file";
import { parsePageAddress, layOutPage } from "./pages";
import { Scores } from "../list/scores";

/** The files that were asked for last, and the scores of their traces. */
export class TraceFiles {
  readonly scores: Scores;
  readonly growing = new GrowingTraces();
  readonly blindGuard: BlindGuard;
  private readonly surroundings: FileSurroundings;
  private readonly listed = new LRUCache<string, OpenFile>({ max: 8, dispose: (file) => file.dispose() });
  /** Any JSON that is looked at comes by here, and must not push out the file that is in the list. */
  private readonly others = new LRUCache<string, OpenFile>({
    max: 8,
    dispose: (file) => file.isListed || file.dispose(),
  });

  constructor(client: Client, session: Session, lens: FileSurroundings["lens"]) {
    this.blindGuard = session.blindGuard;
    // Scores come many times a second, and a list is fetched whole.
    const onListChange = throttled(
      () => client.notify(ListChanged, {}),
      () => 250,
    );
    this.scores = new Scores(onListChange);
    this.surroundings = { client, scores: this.scores, onListChange, session, lens };
  }

  at(uri: string): OpenFile {
    const { fsPath } = URI.parse(uri);
    const known = this.listed.get(fsPath) ?? this.others.get(fsPath);
    if (known) return known;
    const file = new OpenFile(fsPath, this.surroundings);
    this.others.set(fsPath, file);
    return file;
  }

  /** A file that is known to hold traces. */
  async list(uri: string): Promise<OpenFile> {
    const file = this.at(uri);
    if (file.isListed) return file;
    file.list();
    this.listed.set(file.path, file);
    this.others.delete(file.path);
    await file.refresh();
    return file;
  }

  /** Runs work on all of a file's traces as they are now. A review may begin before it is done, and then hides its result. */
  async use<Result>(uri: string, work: (file: TraceFile) => Promise<Result>): Promise<Result> {
    this.blindGuard.check();
    const file = await this.at(uri).whole();
    const result = await file.borrow(() => work(file));
    this.blindGuard.check();
    return result;
  }

  async page(uri: string): Promise<{ trace: Trace; page: TracePage; isHidden: boolean }> {
    const { file, id, hash: wanted, isRaters } = parsePageAddress(uri);
    const open = await this.list(URI.file(file).toString());
    const growing = this.growing.find(file, id);
    const trace = growing?.trace ?? (await open.trace(id));
    const hash = trace && hashTrace(trace);
    if (!trace || !hash || hash !== (wanted ?? hash))
      throw new InputError(`This trace is no longer in ${path.basename(file)}.`);
    const isHidden = this.blindGuard.hides(hash, isRaters);
    const place = growing ? "being written…" : path.basename(file);
    const title = isHidden ? [place] : [`Trace ${trace.id}`, describeLabel(trace), place];
    // A grade or a judge's note gives the label away.
    const fields = isHidden || growing ? undefined : trace.fields;
    const page = layOutPage(title.flatMap((part) => part ?? []).join(" · "), trace.turns, fields);
    if (growing) this.growing.remember(file, { ...growing, page });
    return { trace, isHidden, page };
  }
}
