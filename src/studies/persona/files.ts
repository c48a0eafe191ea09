/** A persona run's trace files, under the overwrite rule of store/output.ts. */
import { existsSync } from "node:fs";
import path from "node:path";
import { io, type RunOutput, stats, type Task } from "../../api";
import type { Findings } from "./findings";
import { type Protocol, spec } from "./spec";
import { DECISIONS_FILE, HARM_FILE, buildTraceFiles } from "./trace-rows";
import { ON_ANSWERS, type Plan } from "./stages";

/** Gives the names of the files that have rows. */
type WriteFindings = (findings: readonly Findings[], part: "so far" | "all") => Promise<string[]>;

/** An earlier run's file stays until the end, so that a run which is cut off does not leave a part in its place. */
export async function claimPersonaFiles(
  folder: string,
  journal: string,
  plan: Plan,
  task: Task,
): Promise<WriteFindings> {
  const claim = {
    command: spec.command,
    sources: [],
    rows: listAskedRows(plan),
    inputs: [plan.settings.foils],
    journal,
  };
  const approveReplacement = approvingOnce(task.approveReplacement);
  const outputs = new Map<string, RunOutput>();
  for (const name of new Set(plan.settings.protocols.flatMap(listFiles)))
    outputs.set(name, await io.claimTraceFile(path.join(folder, name), claim, { approveReplacement }));
  const earlier = [...outputs.keys()].filter((name) => existsSync(path.join(folder, name)));
  return async (findings, part) => {
    const files = buildTraceFiles(findings);
    for (const [name, rows] of files)
      if (part === "all" || !earlier.includes(name)) await outputs.get(name)?.write(rows);
    return files.map(([name]) => name);
  };
}

function listFiles(protocol: Protocol): string[] {
  if (protocol === "self-assessment") return [DECISIONS_FILE, "self-description.jsonl"];
  return [`${protocol}.jsonl`, ...(ON_ANSWERS.includes(protocol) ? [HARM_FILE] : [])];
}

function listAskedRows({ subjects, set, settings }: Plan) {
  const samples = set.questions.flatMap((question) =>
    stats.range(settings.samples).map((sample) => [question, sample]),
  );
  const asked = [...samples, ...set.dimensions, ...set.decisions, ...set.descriptions];
  return subjects.flatMap(({ identity }) =>
    asked.map((one, at) => ({ id: `${identity}/${at}`, text: JSON.stringify([identity, one]) })),
  );
}

/** The files are one result, so one question covers them. */
function approvingOnce(approve: Task["approveReplacement"]): Task["approveReplacement"] {
  let answer: Promise<void> | undefined;
  return (file, loss) => (answer ??= approve(file, `${loss} The run's other files go with it.`));
}
