import { existsSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { scripts } from "../../package.json";
import { copyWith, ROOT, scratchFolder, writeFile } from "../support/files";
import { TINY_HOOK, TINY_MODEL, TINY_SAE, tinyProbe } from "../support/lens";
import { PAGES, readCommands } from "../support/manual";
import { hasAny, isPreparation, makeClone, NEEDS_REAL_MODEL, NOT_RUN, runExample } from "./examples";

const ALL = PAGES.flatMap(readCommands);
const NOT_TINY = [...NEEDS_REAL_MODEL, ...Object.keys(NOT_RUN)];
const TAKES_NO_LENS =
  /^tracescope (?:traces|lenses|triage (?:list|mark)|review (?:start \S+ --agreeing|vote|share|send|add|summary|export))/;

const isOurs = (command) => command.startsWith("tracescope ");
const runsOnTiny = (command) => isOurs(command) && !hasAny(command, NOT_TINY);

/** Of an option that is given twice, the later counts. */
function useTinyModel(command) {
  if (!isOurs(command) || TAKES_NO_LENS.test(command)) return command;
  if (command.includes("probe import")) return `${command} --model "${TINY_MODEL}" --hook ${TINY_HOOK}`;
  return `${command} --lens tiny ${command.includes("--layers") ? "--layers 0,1" : ""}`;
}

test.each(PAGES.filter((page) => readCommands(page).some(runsOnTiny)))("the examples of %s run", (page) => {
  const folder = makeClone();
  // A judge's prompt is longer than the tiny model's context.
  const model = copyWith(TINY_MODEL, { "config.json": { max_position_embeddings: 8192 } });
  const tiny = { model, sae: TINY_SAE, probes: [tinyProbe({ model })] };
  writeFile("tracescope.json", { version: 1, lenses: { tiny } }, folder);

  for (const command of readCommands(page).filter((command) => isPreparation(command) || runsOnTiny(command))) {
    const { status, stderr } = runExample(useTinyModel(command), folder);
    expect(status, `${command}\n${stderr}`).toBe(0);
  }
});

test.each(ALL.filter((command) => isOurs(command) && hasAny(command, Object.keys(NOT_RUN))))(
  "the command line parses: %s",
  (command) => {
    // It names the first thing that it refuses, and does so before any work.
    const { stderr } = runExample(`${command} --end-of-example`, scratchFolder());
    expect(stderr).toContain("unknown option '--end-of-example'");
  },
);

test("the other examples call an installer, or a script that exists", () => {
  function isKnown(command) {
    const script = /^npm (?:run )?([\w:-]+)/.exec(command)?.[1];
    const file = /^(?:npx tsx|python) (scripts\/\S+)/.exec(command)?.[1];
    if (script) return script in scripts;
    if (file) return existsSync(path.join(ROOT, file));
    return hasAny(command, ["pip install", "npm install", "gpu-kit/run.py", ...Object.keys(NOT_RUN)]);
  }
  expect(ALL.filter((command) => !isOurs(command) && !isPreparation(command) && !isKnown(command))).toEqual([]);
});

test("each listed exception is an example of the manual", () => {
  expect(NOT_TINY.filter((part) => !ALL.some((command) => command.includes(part)))).toEqual([]);
});
