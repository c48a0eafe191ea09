import { BUNDLED, BUNDLED_SAE_FOLDER } from "../lenses/bundled";
import { stampSource } from "../sources/source";
import type { Lens } from "../lenses/lens";
import { poolRows } from "../probes/pooling";
import { inputWidth } from "../probes/recipe";
import { rowsToChunk } from "../readings/rows";
import type { Token } from "../readings/tokens";
import { InputError, UsageError } from "../store/errors";
import { nameFromFile, rememberPlace } from "../store/local-names";
import type { TaskContext } from "../store/progress";
import { SafetensorsWriter } from "../store/tensors/safetensors-writer";
import { EXPORT_FORMAT } from "../traces/dumps/dump";
import { nameExportedTensor } from "../traces/dumps/dump-file";
import type { Cut } from "../traces/dumps/turns";
import type { Traces } from "../traces/trace";
import type { Analyser } from "./analyser";
import { claimExport } from "./export-files";
import { NoticeTally } from "./notices";
import type { Permission } from "./outputs";
import { scoredReading } from "./probes/read-dataset";
import type { TraceAnalysis } from "./trace-analysis";

export const EXPORT_INPUTS = ["activations", "features"] as const;
export const EXPORT_POOLINGS = ["none", "mean", "max", "last"] as const;

export interface ExportOptions extends Permission {
  readonly out: string;
  readonly what: (typeof EXPORT_INPUTS)[number];
  readonly pooling: (typeof EXPORT_POOLINGS)[number];
}

export interface ExportReport {
  readonly files: readonly string[];
  readonly traces: number;
  /** Each trace that was left out, and why. */
  readonly problems: readonly string[];
  /** The notices of the traces that were written, summed up. */
  readonly notes: readonly string[];
}

/** Writes a safetensors file, and the traces' ids, labels and texts in a JSON file beside it. docs/command-line.md has the layout. */
export async function exportReadings(
  analyser: Analyser,
  traces: Traces,
  options: ExportOptions,
  task: TaskContext,
): Promise<ExportReport> {
  const { out, what, pooling } = options;
  const { lens } = analyser;
  if (what === "features" && !lens.sae) throw new UsageError("This lens has no SAE, so it has no features to export.");
  const [tensors, list] = await claimExport(out, analyser, options);

  const writer = new SafetensorsWriter(out);
  const tally = new NoticeTally();
  const listed: object[] = [];
  const problems: string[] = [];
  try {
    for await (const outcome of analyser.analyseAll(traces, task)) {
      const { id, label, positive, group } = outcome.trace;
      if ("error" in outcome) {
        problems.push(`Trace ${id} was left out: ${outcome.error.message}`);
      } else if (
        pooling === "none"
          ? await writeTokens(writer, outcome.analysis, options, listed.length)
          : await writePooled(writer, outcome.analysis, options, pooling)
      ) {
        await writer.append("labels", Int32Array.of(positive === null ? -1 : Number(positive)));
        const { input, notices } = outcome.analysis;
        tally.add(id, notices);
        const turns = listTurnPlaces(input.tokens);
        listed.push({ id, label, positive, group, text: input.text, turns, ...(notices.length > 0 && { notices }) });
      } else {
        problems.push(`Trace ${id} was left out: it has no ${pooling === "none" ? "" : "scored "}token.`);
      }
    }
    if (listed.length === 0) throw new InputError(["There is nothing to export.", ...problems.slice(0, 1)].join(" "));
    const header = {
      format: EXPORT_FORMAT,
      version: 1,
      what,
      pooling,
      ...stampSource(analyser.source),
      lens: describeLens(lens, out),
    };
    for (const { name } of [lens.model, ...lens.adapters])
      await rememberPlace(nameFromFile(name, out), lens.fingerprint, name);
    await writer.finish({ tracescope: JSON.stringify(header) }, async () => {
      await tensors.check();
      await list.write(`${JSON.stringify({ ...header, traces: listed }, null, 2)}\n`);
    });
    return { files: [out, list.file], traces: listed.length, problems, notes: tally.summarise() };
  } finally {
    writer.dispose();
  }
}

function describeLens({ model, adapters, hook, otherHooks, sae, fingerprint }: Lens, file: string): object {
  return {
    model: nameFromFile(model.name, file),
    adapters: adapters.map(({ name }) => nameFromFile(name, file)),
    hooks: [hook, ...otherHooks].map(({ name }) => name),
    sae: sae ? (sae.name === BUNDLED_SAE_FOLDER ? BUNDLED : nameFromFile(sae.name, file)) : null,
    features: sae?.network.features ?? null,
    fingerprint,
    modelFingerprint: model.fingerprint,
    ...(adapters.length > 0 && { adapterFingerprints: adapters.map((adapter) => adapter.fingerprint ?? null) }),
  };
}

/** Where each turn lies in the text that the model saw, from its first token to its last. */
function listTurnPlaces(tokens: readonly Token[]): Cut[] {
  const cuts: (Cut & { turn: number })[] = [];
  for (const { place, span } of tokens) {
    if (!place) continue;
    const start = cuts.at(-1)?.turn === place.turn ? cuts.pop()?.start : undefined;
    const { turn, role } = place;
    cuts.push({ turn, role, start: start ?? Math.max(span.start, cuts.at(-1)?.end ?? 0), end: span.end });
  }
  return cuts.map(({ role, start, end }) => ({ role, start, end }));
}

function activationTensors({ lens }: TraceAnalysis): { name: string; width: number }[] {
  return [lens.hook, ...lens.otherHooks].map(({ name, width }, index) => ({
    name: nameExportedTensor(name, index),
    width,
  }));
}

/** False, here and below, where there is nothing to write. */
async function writeTokens(
  writer: SafetensorsWriter,
  analysis: TraceAnalysis,
  { what }: ExportOptions,
  trace: number,
): Promise<boolean> {
  const {
    input: { tokens },
    rows,
  } = analysis;
  if (tokens.length === 0) return false;
  await writer.append("trace", new Int32Array(tokens.length).fill(trace));
  await writer.append(
    "token_ids",
    Int32Array.from(tokens, ({ id }) => id),
  );
  await writer.append("spans", Int32Array.from(tokens.flatMap(({ span }) => [span.start, span.end])), 2);
  await writer.append(
    "scored",
    Int32Array.from(tokens, (_, position) => Number(analysis.isScored(position))),
  );
  const { activations, features } = rowsToChunk(rows);
  if (what === "activations") {
    for (const [hook, { name, width }] of activationTensors(analysis).entries())
      await writer.append(name, activations[hook], width);
  } else {
    await writer.append(
      "feature_counts",
      Int32Array.from(rows, (row) => row.featureValues.length),
    );
    await writer.append("feature_indices", Int32Array.from(features.indices));
    await writer.append("feature_values", features.values);
  }
  return true;
}

async function writePooled(
  writer: SafetensorsWriter,
  analysis: TraceAnalysis,
  { what }: ExportOptions,
  pooling: Exclude<ExportOptions["pooling"], "none">,
): Promise<boolean> {
  const input = what === "activations" ? "residual" : "features";
  const tensors =
    input === "residual"
      ? activationTensors(analysis)
      : [{ name: "features", width: inputWidth(input, analysis.lens) }];
  // A token may be an attention sink at one hook and not at another.
  const scored = tensors.map((_, hook) => scoredReading(analysis, {}, hook)?.rows ?? []);
  if (scored.some((rows) => rows.length === 0)) return false;
  for (const [hookIndex, { name, width }] of tensors.entries())
    await writer.append(
      name,
      new Float32Array(poolRows(scored[hookIndex], { input, pooling, width, hookIndex })),
      width,
    );
  return true;
}
