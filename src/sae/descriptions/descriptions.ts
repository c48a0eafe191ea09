import type { Description } from "../../protocol/descriptions";
import type { FeatureNote } from "./notes";

/** The first of these that has something to say describes a feature. */
const ORDER = ["user", "imported", "generated", "neuronpedia", "beside", "sae", "data"] as const;

export type DescriptionSource = (feature: number) => Description | undefined;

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
    for (const kind of ORDER) {
      const description = this.sources[kind]?.(feature);
      if (description) return description;
    }
    return undefined;
  }

  /** One from each source that has any, in their order. */
  all(feature: number): Description[] {
    return ORDER.flatMap((kind) => this.sources[kind]?.(feature) ?? []);
  }
}
