import type { GraphBuilder, Value } from "./builder";

/** Values that one block makes and later ones use. Those may lie in a later stage, which gets them as inputs of the same names. */
export class Carried {
  private readonly values = new Map<string, Value>();

  constructor(private readonly graph: GraphBuilder) {}

  keep(name: string, value: Value): void {
    this.values.set(name, value);
  }

  /** [batch, tokens, parts, width] */
  take(name: string, parts: number, width: number): Value {
    return this.values.get(name) ?? this.graph.input(name, "float32", ["batch", "tokens", parts, width]);
  }

  /** For a stage that is not the last. */
  output(): void {
    for (const [name, value] of this.values) this.graph.output(name, value);
  }
}
