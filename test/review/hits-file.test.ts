import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { LARGER_LENS_PARTS, locateBundledProbe } from "../../src/lenses/bundled";
import { buildHitRow, findHit, hashHit } from "../../src/review/hits/hits-file";
import { locateProbeFromHits, nameProbeFromHits } from "../../src/review/hits/places";
import { digestTurns, hashTrace } from "../../src/traces/trace";
import { fixture } from "../support/files";
import { readOneTrace, readPath } from "../support/traces";

const HIT = { probe: "tiny", probe_file: "./tiny.probe.json", score: 1, flagged: true, group: "#1" };

test.each(["shapes", "logs"].flatMap((folder) => readdirSync(fixture(folder)).map((name) => [folder, name])))(
  "a hit of %s/%s is read as the trace that was scanned",
  async (folder, name) => {
    const { traces } = await readPath(fixture(folder, name));
    expect(traces).not.toEqual([]);
    for (const trace of traces) {
      const again = await readOneTrace(buildHitRow(trace, HIT, undefined));
      expect([again.id, findHit(again), hashTrace(again)]).toEqual([trace.id, HIT, hashHit(trace)]);
      expect(digestTurns(again.turns)).toBe(digestTurns(trace.turns));
    }
  },
);

test("hits name a bundled probe without its place, and lead back to that of their own model", async () => {
  const { model } = LARGER_LENS_PARTS;
  const path = locateBundledProbe("refusal", model);
  const origin = await nameProbeFromHits({ path, model }, "found.hits.jsonl");
  expect(origin).toEqual({ probe_file: "refusal", model });
  expect(await locateProbeFromHits(origin, "found.hits.jsonl")).toBe(path);
});
