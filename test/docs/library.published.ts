/** The library as a user gets it: from the packed tarball, outside the checkout, with only its declared dependencies. */
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { dependencies } from "../../package.json";
import { runCli } from "../support/cli";
import { ROOT, writeFile } from "../support/files";
import { makeClone } from "./examples";

const run = (program, args, cwd) =>
  execFileSync(program, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
const findTool = (name) => path.join(ROOT, "node_modules/.bin", name);

function install(project) {
  const installed = path.join(project, "node_modules/tracescope");
  mkdirSync(path.join(project, "node_modules/@types"), { recursive: true });
  mkdirSync(installed);
  const [pack] = /^.*npm pack$/m.exec(readFileSync(path.join(ROOT, "docs/command-line.md"), "utf8"));
  const tarball = run("sh", ["-c", `${pack} --silent --pack-destination "$0"`, project], ROOT)
    .trim()
    .split("\n")
    .at(-1);
  run("tar", ["-xzf", tarball, "--strip-components=1", "-C", installed], project);
  for (const name of Object.keys(dependencies))
    symlinkSync(path.join(ROOT, "node_modules", name), path.join(project, "node_modules", name));
}

test("the examples of library.md type-check and run", async () => {
  const project = makeClone();
  install(project);
  const page = readFileSync(path.join(ROOT, "docs/library.md"), "utf8");
  const examples = [...page.matchAll(/```ts\n(.*?)```/gs)].map(([, code], at) => writeFile(`${at}.mts`, code, project));
  const wrong =
    'import { openSession } from "tracescope";\n// @ts-expect-error\nvoid openSession().score({ file: 1 });\n';
  const checked = [...examples, writeFile("wrong.mts", wrong, project)];
  run(
    findTool("tsc"),
    ["--strict", "--module", "nodenext", "--target", "es2023", "--types", "node", ...checked],
    project,
  );

  const [scored, counted, rate] = examples.map((file) => run(process.execPath, [file.replace(/mts$/, "mjs")], project));
  const inspected = (
    await runCli(["inspect", "media/demo/model-written.jsonl", "--limit", "3", "--json"], {}, project)
  ).objects();
  expect(scored).toContain(inspected.map(({ id, probes }) => `${id} ${probes[0].score}`).join("\n"));
  expect(Number(counted)).toBe(inspected.filter(({ probes }) => probes[0].flagged).length);
  expect(rate).toContain("answers: 4");
}, 900_000);
