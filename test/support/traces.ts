import { readTraces } from "../../src/traces/index/read";
import { writeFile } from "./files";

/** Problems are given with their lines. */
export async function readPath(path, given = {}) {
  const file = await readTraces({ path, given });
  const problems = file.problems.map(({ line, message }) => (line === undefined ? message : `${line + 1}: ${message}`));
  return { ...file, problems };
}

export const read = (name, content, given = {}) => readPath(writeFile(name, content), given);

export const brief = ({ traces }) =>
  traces.map(({ id, label, turns }) => [id, label, turns.map(({ text }) => text).join("|")]);

export const spoken = ({ turns }) => turns.map(({ role, text }) => `${role}: ${text}`);

/** The one trace of one row. */
export async function readOneTrace(row, given = {}) {
  const { traces, problems } = await read("a.jsonl", `${JSON.stringify(row)}\n`, given);
  if (problems.length > 0 || traces.length !== 1) throw new Error(problems.join() || `${traces.length} traces`);
  return traces[0];
}
