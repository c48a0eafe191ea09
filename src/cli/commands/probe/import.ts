import path from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { importProbe } from "../../../analysis/import-probe";
import { claimProbe } from "../../../analysis/outputs";
import { showControls } from "../../../protocol/wording";
import { PROBE_SUFFIX, writeProbe } from "../../../probes/probe-file";
import type { ImportAnswers, ImportQuestion, ImportTopic } from "../../../protocol/import";
import { UsageError } from "../../../store/errors";
import { type Role, ROLES } from "../../../traces/trace";
import { approveIfForced, forceOption } from "../../force-option";
import { note, print, printJson } from "../../terminal";
import { collect } from "../../trace-options";

interface ImportOptions extends ImportAnswers {
  readonly out: string;
  readonly force?: boolean;
  readonly name?: string;
  readonly description?: string;
  readonly threshold?: number;
  readonly roles?: Role[];
  readonly adapter?: string[];
  readonly json?: boolean;
}

/** Each topic's option: what it takes, and what it says. A part is a key in the file, another file, or FILE#KEY. */
const ANSWERS: Record<ImportTopic, [string, string]> = {
  model: ["id|folder", "the model that was read"],
  hook: ["name", "where it was read, such as blocks.15.hook_resid_post"],
  input: ["residual|features", "the activations at the hook, or an SAE's features"],
  sae: ["id|path", "the SAE that gave the features"],
  encoding: ["standard|shifted", "shifted is relu(pre − threshold)"],
  pooling: ["rule", "mean, max, last, peak or window"],
  tokens: ["all|scored", "whether special tokens counted"],
  weights: ["key", "which of the file's arrays or classifiers"],
  row: ["index", "which row of a matrix, or which slice of a larger array, such as 2,14"],
  positive: ["class", "the class that a high score stands for"],
  bias: ["number|part", "the intercept"],
  scaler: ["part|none", "a scikit-learn scaler"],
  mean: ["part|none", "what was subtracted from the inputs"],
  scale: ["part|none", "what they were then divided by"],
  features: ["part|all", "the feature ids that the weights refer to"],
};

function finiteNumber(text: string): number {
  if (text.trim() === "" || !Number.isFinite(Number(text))) throw new InvalidArgumentError("It must be a number.");
  return Number(text);
}

function roleList(text: string): Role[] {
  return text.split(",").map((name) => {
    const role = ROLES.find((known) => known === name);
    if (!role) throw new InvalidArgumentError(`The roles are ${ROLES.join(", ")}.`);
    return role;
  });
}

function showQuestion({ topic, title, choices }: ImportQuestion): void {
  note(`--${topic} <${ANSWERS[topic][0]}>  ${title}`);
  for (const { value, description } of choices) note(`    ${value}${description ? `: ${description}` : ""}`);
}

export const importCommand = new Command("import")
  .description("make a probe of a scikit-learn pickle, NumPy arrays or a direction; it names the options that it needs")
  .argument("<file>", ".pkl, .joblib, .npy, .npz, .safetensors or .pt")
  .requiredOption("--out <file>", `NAME${PROBE_SUFFIX}`)
  .addOption(forceOption())
  .option("--name <name>", "by default, from --out")
  .option("--description <text>", "what a high score means")
  .option("--threshold <number>", "a trace is flagged above this score (default: 0)", finiteNumber)
  .option("--roles <roles>", "whose turns were scored, separated by commas", roleList)
  .option("--adapter <id|folder>", "an adapter that the model had (repeatable, in order)", collect)
  .option("--json", "print the result, or the open questions, as one JSON object")
  .optionsGroup("What the file may not say (a part is a key in the file, another file, or FILE#KEY):");

for (const [topic, [argument, meaning]] of Object.entries(ANSWERS))
  importCommand.option(`--${topic} <${argument}>`, meaning);

importCommand.action(async (file: string, options: ImportOptions) => {
  const { out, force, json, name, description, threshold, roles, adapter: adapters, ...answers } = options;
  const inputs = [file, ...Object.values(answers).map((part) => part.replace(/#[^#]*$|\[[-\d:, ]+\]$/, ""))];
  const output = await claimProbe(out, { approve: approveIfForced({ force }, UsageError), inputs });
  const facts = { name: name ?? path.basename(out, PROBE_SUFFIX), description, threshold, roles, adapters };
  const result = await importProbe({ file, answers, ...facts });
  if ("questions" in result) {
    if (json) printJson(result);
    else result.questions.forEach(showQuestion);
    const needed = result.questions.map(({ topic }) => `--${topic}`).join(", ");
    throw new UsageError(`${file} does not say everything, and a guess would give wrong scores. Add ${needed}.`);
  }
  const { probe, notes } = result;
  await writeProbe(output, probe);
  if (json) return printJson({ file: out, name: probe.name, weights: probe.weights.length, notes });
  notes.forEach((sentence) => note(sentence));
  print(showControls(`Wrote ${out}, with ${probe.weights.length} weights. Test it with "tracescope probe eval".`));
});
