import type { Description } from "../../protocol/descriptions";
import type { FeatureNote } from "./notes";

/** The first of these that has something to say describes a feature. */
const ORDER = ["user", "imported", "generated", "neuronpedia", "beside", "sae", "data"] as const;

/** On 16 trials, a guess scores this much about once in 26 times. */
export const CONVINCING_SCORE = 0.7;

export type DescriptionSource = (feature: number) => Description | Description[] | undefined;

/** Whether somebody or some model wrote it, so that it is more than a list of tokens. */
export function isWritten({ kind }: Description): boolean {
  return kind !== "sae" && kind !== "data";
}

/** A generated description that has not shown its worth goes behind all other written ones. */
function getStanding(description: Description): number {
  if (!isWritten(description)) return 2;
  return description.kind === "generated" && (description.score ?? 0) < CONVINCING_SCORE ? 1 : 0;
}

/** What is known of the meaning of one SAE's features. Sources come and go, and asking never waits. */
export class Descriptions {
  private readonly sources: Partial<Record<Description["kind"], DescriptionSource>> = {};

  constructor(notes: readonly FeatureNote[]) {
    this.sources.sae = (feature) => {
      const text = notes.at(feature)?.description;
      return text ? { text, kind: "sae", source: "training tokens" } : undefined;
    };
  }

  /** Takes the place of the earlier source of that kind. */
  use(kind: Description["kind"], source: DescriptionSource | undefined): void {
    this.sources[kind] = source;
  }

  of(feature: number): Description | undefined {
    // The tokens in a file take time to look up.
    return this.list(feature, ORDER.slice(0, -1)).at(0) ?? this.all(feature).at(0);
  }

  /** From every source, in their order. */
  all(feature: number): Description[] {
    return this.list(feature, ORDER);
  }

  private list(feature: number, kinds: readonly Description["kind"][]): Description[] {
    return kinds.flatMap((kind) => this.sources[kind]?.(feature) ?? []).sort((a, b) => getStanding(a) - getStanding(b));
  }
}
