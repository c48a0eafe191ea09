/**
 * A call that users could once make is still accepted. The list has a line for each command, with its arguments and
 * options: `--name=` takes a value, and any choices follow. Add to it at a release, and take from it only with an
 * upgrade step in the changelog.
 */
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { runCli } from "../support/cli";
import { fixture } from "../support/files";

const RELEASED = readFileSync(fixture("released", "command-line.txt"), "utf8")
  .trim()
  .split("\n")
  .map((line) => {
    const words = line.split(" ");
    const starting = (pattern) => words.filter((word) => pattern.test(word));
    return [starting(/^[a-z]/).join(" "), starting(/^[<[]/), starting(/^-/)];
  });

const countArguments = (names) => ({
  fewest: names.filter((name) => name.startsWith("<")).length,
  most: names.some((name) => name.includes("...")) ? Infinity : names.length,
});

/** A map from each flag, with a `=` if it takes a value, to its choices if it has any. */
function parseOptions(help) {
  const entries = help.split(/\n(?! {4})/).map((entry) => entry.replace(/\s+/g, " "));
  return new Map(
    entries.flatMap((entry) => {
      const [, flags, value] = /^ ((?:-[\w-]+(?:, )?)+)( [<[])?/.exec(entry) ?? [];
      const choices = /\(([\w-]+(?:, [\w-]+)*)[;)]/.exec(entry)?.[1].split(", ");
      return (flags?.split(", ") ?? []).map((flag) => [value ? `${flag}=` : flag, choices]);
    }),
  );
}

test.for(RELEASED)("%s takes its arguments and options", async ([command, names, options]) => {
  const { stdout } = await runCli([...command.split(" ").slice(1), "--help"]);
  // For a command that is gone, its parent's help is shown.
  const [, shown, usage] = /^Usage: ([a-z -]+[a-z])(.*)/.exec(stdout);
  expect(shown).toBe(command);

  const [before, now] = [names, usage.replace(/\[(options|command)\]/g, "").match(/\S+/g) ?? []].map(countArguments);
  expect(now.fewest).toBeLessThanOrEqual(before.fewest);
  expect(now.most).toBeGreaterThanOrEqual(before.most);

  const offered = parseOptions(stdout);
  const isAccepted = (option) => {
    const [flag, choices] = option.split(/(?<==)/);
    const isOffered = (choice) => offered.get(flag)?.includes(choice);
    return offered.has(flag) && (choices?.split("|") ?? []).every(isOffered);
  };
  expect(options.filter((option) => !isAccepted(option))).toEqual([]);
});
