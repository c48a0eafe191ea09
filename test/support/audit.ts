import { expect } from "vitest";
import { fixture, jsonLines, readJsonFile } from "./files";
import { makeSet, makeTrace } from "./training";

/** What scripts/python/fixture_audit.py got from scikit-learn, NumPy and SAELens. */
export const AUDIT = readJsonFile(fixture("expected", "audit.json"));

export const AUDIT_SETS = AUDIT.sets.map(({ texts, labels }, set) =>
  makeSet(
    `set ${set}`,
    texts.map((text, at) => makeTrace(text, labels[at])),
  ),
);

export const AUDIT_FILES = AUDIT.sets.map(({ texts, labels }) =>
  jsonLines(...texts.map((text, at) => ({ text, label: labels[at] }))),
);

export const closeTo = (figures, digits) =>
  Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, expect.closeTo(value, digits)]));
