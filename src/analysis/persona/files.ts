/** A persona run's trace files, under the rule for outputs. */
import { existsSync } from "node:fs";
import path from "node:path";
import type { Findings } from "../../ask/persona/findings";
import { DECISIONS_FILE, HARM_FILE, buildTraceFiles } from "../../ask/persona/trace-rows";
import { claimRunOutput, type RunOutput } from "../../ask/runs/output";
import type { Protocol } from "../../protocol/persona";
import { range } from "../../stats/summary";
import type { ApproveReplacement } from "../../store/output";
import type { Provenance } from "../../store/receipt";
import type { Permission } from "../outputs";
import { ON_ANSWERS, type Plan } from "./study";

/** Gives the names of the files that have rows. */
type WriteFindings = (findings: readonly Findings[], part: "so far" | "all") => Promise<string[]>;

/** An earlier run's file stays until the end, so that a run which is cut off does not leave a part in its place. */
export async function claimPersonaFiles(
  folder: string,
  journal: string,
  plan: Plan,
  { approve, inputs }: Permission,
): Promise<WriteFindings> {
  const provenance = { command: "ask persona", sources: [], rows: listAskedRows(plan) };
  const rule = { approve: approve && approvingOnce(approve), inputs, provenance };
  const outputs = new Map<string, RunOutput>();
  for (const name of new Set(plan.settings.protocols.flatMap(listFiles)))
    outputs.set(name, await claimRunOutput(path.join(folder, name), rule, journal));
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

function listAskedRows({ subjects, set, settings }: Plan): Provenance["rows"] {
  const samples = set.questions.flatMap((question) => range(settings.samples).map((sample) => [question, sample]));
  const asked = [...samples, ...set.dimensions, ...set.decisions, ...set.descriptions];
  return subjects.flatMap(({ identity }) =>
    asked.map((one, at) => ({ id: `${identity}/${at}`, text: JSON.stringify([identity, one]) })),
  );
}

/** The files are one result, so one question covers them. */
function approvingOnce(approve: ApproveReplacement): ApproveReplacement {
  let answer: Promise<void> | undefined;
  return (file, loss) => (answer ??= approve(file, `${loss} The run's other files go with it.`));
}
