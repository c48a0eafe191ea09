/** Downloads 1.5 GB on a new machine. The large model takes 3.4 GB more, and 11 GB of memory. */
import { expect, test } from "vitest";
import { expected, worstError } from "../support/expected";
import { analyse, open } from "../support/lens";

test.each(["gpt2", "pythia-70m", "smollm2-360m", ...(process.env.TRACESCOPE_TEST_LARGE ? ["smollm2-1.7b"] : [])])(
  "the published %s gives transformers' activations",
  async (name) => {
    const { facts, tensors } = expected(`published-${name}`);
    const hooks = Object.keys(tensors);
    const model = name === "gpt2" ? "gpt2-small" : facts.model;
    const { input, rows, joins } = await analyse(
      await open({ model, hook: hooks[0], otherHooks: hooks.slice(1) }),
      facts.trace,
    );

    expect(input.tokens.map(({ id }) => id)).toEqual(facts.ids);
    expect(joins).toEqual(name === "gpt2" ? [1024, 1536] : []);
    // `spread` is how far transformers' own two attention kernels lie apart in fp32, where that is more than the tolerance.
    hooks.forEach((hook, index) => {
      expect(
        worstError(
          facts.positions.map((position) => rows[position].atHooks[index]),
          tensors[hook],
        ),
        hook,
      ).toBeLessThan(Math.max(1e-4, 2 * (facts.spread?.[hook] ?? 0)));
    });
  },
  900_000,
);
