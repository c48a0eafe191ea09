/** What this user has been shown, and which reviews they are in the middle of. It outlasts windows and servers. */
import { existsSync, mkdirSync, readFileSync, watchFile } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { isSameRater, listNames, type Named } from "../../../protocol/raters";
import { appendLines } from "../../../store/append";
import { jsonIn } from "../../../store/json";

const entrySchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("name"), name: z.string(), isCorrection: z.boolean() }),
  z.object({ kind: z.enum(["seen", "unshown"]), hash: z.string() }),
  z.object({ kind: z.enum(["listed", "unread"]), dataset: z.string() }),
  z.object({ kind: z.literal("looked"), review: z.string() }),
  z.object({
    kind: z.literal("progress"),
    workspace: z.string(),
    dataset: z.string(),
    /** The hash of its queue, which outlasts a renaming and tells it from a later dataset of the same name. */
    review: z.string(),
    voted: z.int(),
    total: z.int(),
    isBlind: z.boolean(),
  }),
]);

type Entry = z.output<typeof entrySchema>;
export type Progress = Extract<Entry, { kind: "progress" }>;

/** Several people may take turns at one machine. */
class Person {
  name?: Named;
  /** The hashes of the traces whose labels have been shown. */
  readonly seen = new Set<string>();
  /** Those of the traces whose labels have stayed hidden since their blind vote. */
  readonly unshown = new Set<string>();
  /** The datasets whose labels a list has shown, which the person may or may not have read. */
  readonly listed = new Set<string>();
  /** The reviews whose labels the person chose to see, or has read. */
  readonly looked = new Set<string>();
  /** The latest entry for each review that still has blind votes to come, the latest last. */
  unfinished: Progress[] = [];
}

/** Entries are only ever added to the file, so that two windows can share it. */
export class RaterRecord {
  person = new Person();
  private people = [this.person];
  private file?: string;
  /** Of the entries that are known. A file of another size has some from another window. */
  private bytes = 0;

  constructor(private readonly onFailure: (error: unknown) => void) {}

  /** Until then, and for other editors, the record is in memory alone. */
  keepIn(file: string, onChange: () => void): void {
    this.file = file;
    this.replay(file);
    watchFile(file, { interval: 1000, persistent: false }, ({ size }) => {
      if (size === this.bytes) return;
      this.replay(file);
      onChange();
    });
  }

  add(entry: Entry): void {
    this.apply(entry);
    if (!this.file) return;
    try {
      mkdirSync(path.dirname(this.file), { recursive: true });
      const line = JSON.stringify(entry);
      appendLines(this.file, [line]);
      this.bytes += Buffer.byteLength(line) + 1;
    } catch (error) {
      this.file = undefined;
      this.onFailure(error);
    }
  }

  private replay(file: string): void {
    if (!this.file || !existsSync(file)) return;
    this.people = [(this.person = new Person())];
    const content = readFileSync(file);
    this.bytes = content.length;
    for (const line of content.toString().split("\n")) {
      const { data: entry } = entrySchema.safeParse(jsonIn(line));
      if (entry) this.apply(entry);
    }
  }

  private apply(entry: Entry): void {
    const { person } = this;
    switch (entry.kind) {
      case "name":
        return this.rename(entry.name, entry.isCorrection);
      case "seen":
        person.unshown.delete(entry.hash);
        return void person.seen.add(entry.hash);
      case "unshown":
        return void person.unshown.add(entry.hash);
      case "listed":
        return void person.listed.add(entry.dataset);
      case "unread":
        return void person.listed.delete(entry.dataset);
      case "looked":
        person.looked.add(entry.review);
        return endReviews(person, ({ review }) => review === entry.review);
      case "progress": {
        if (!entry.isBlind) return endReviews(person, ({ dataset }) => dataset === entry.dataset);
        const isOther = ({ dataset, workspace }: Progress) =>
          dataset !== entry.dataset || workspace !== entry.workspace;
        person.unfinished = [...person.unfinished.filter(isOther), entry];
      }
    }
  }

  private rename(rater: string, isCorrection: boolean): void {
    const { name: before } = this.person;
    if (!before || isCorrection) {
      const formerly = before ? listNames(before).filter((name) => name !== rater) : [];
      this.person.name = { rater, formerly };
      return;
    }
    const known = this.people.find(({ name }) => name && isSameRater(name, { rater }));
    const { listed } = this.person;
    this.person = known ?? Object.assign(new Person(), { name: { rater } });
    if (!known) this.people.push(this.person);
    // Those lists may still be on screen.
    for (const dataset of listed) this.person.listed.add(dataset);
  }
}

/** Any view may show the labels from now on. */
function endReviews(person: Person, isEnded: (progress: Progress) => boolean): void {
  person.unfinished = person.unfinished.filter((progress) => !isEnded(progress));
  person.unshown.clear();
}
