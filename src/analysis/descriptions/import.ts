/** A feature's index means nothing in another SAE, so descriptions are taken only for the one that they were made for. */
import path from "node:path";
import { BUNDLED_SAE_FOLDER } from "../../lenses/bundled";
import type { ArgumentOptions } from "../../lenses/user-files";
import type { ImportOutcome } from "../../protocol/descriptions";
import { formatQuantity, formatCount } from "../../protocol/wording";
import { saeOnNeuronpedia } from "../../sae/descriptions/neuronpedia-ids";
import type { Sae } from "../../sae/sae";
import { groupBy } from "../../stats/summary";
import { InputError } from "../../store/errors";
import type { TaskContext } from "../../store/progress";
import { describeProblem } from "../../traces/read-rows";
import { runJob } from "../jobs/run-job";
import { showBriefly } from "../wording";
import { changeKept, IMPORTED, keptFile } from "./kept-file";
import type { ForeignRow } from "./read-foreign";

export interface DescriptionImportInput extends ArgumentOptions {
  /** Files, or folders of them. */
  readonly places: readonly string[];
  readonly sae: Sae;
  readonly workspaceFolder: string;
  /** The user's confirmation that they were made for this SAE. It counts only where the files do not say. */
  readonly isVouchedFor?: boolean;
}

const MOST_PROBLEMS_NAMED = 3;

export async function importDescriptions(input: DescriptionImportInput, task: TaskContext): Promise<ImportOutcome> {
  const { places, sae, workspaceFolder, isVouchedFor, textEncoding } = input;
  const what = places.length === 1 ? path.basename(places[0]) : "The selection";
  const own = sae.name === BUNDLED_SAE_FOLDER ? "the bundled SAE" : sae.name;
  const read = await runJob("readForeignDescriptions", { places, textEncoding }, task);
  const problems = read.problems.slice(0, MOST_PROBLEMS_NAMED).map(describeProblem);
  if (read.problems.length > problems.length)
    problems.push(`${formatCount(read.problems.length - problems.length)} more rows were not read.`);
  if (read.rows.length === 0)
    throw new InputError(
      [`${what} holds no descriptions. Each row needs a "feature" and a "description".`, ...problems].join(" "),
    );

  const claims = [...groupBy(read.rows, ({ about }) => about).values()];
  const judged = await Promise.all(claims.map(async (rows) => ({ rows, ...(await judge(rows[0], sae)) })));
  const kept = judged.filter(({ other }) => other === undefined);
  if (kept.length === 0)
    throw new InputError(
      `${what} describes ${judged[0].other ?? ""}, not ${own}. Choose a lens with that SAE to import it.`,
    );
  const rows = kept.flatMap((claim) => claim.rows);
  const beyond = rows.find(({ feature }) => feature >= sae.network.features);
  if (beyond)
    throw new InputError(
      `${what} was made for another SAE: it describes feature ${beyond.feature}, and ${own} has only ${formatCount(sae.network.features)}. Choose a lens with that SAE to import it.`,
    );
  const doubtful = kept.filter(({ isChecked }) => !isChecked).map((claim) => claim.rows[0]);
  const named = doubtful.map(({ about }) => about).filter(Boolean);
  if (named.length > 1)
    throw new InputError(
      `${what} describes several SAEs: ${named[0]} and ${named[1]}. Import only the rows about ${own}.`,
    );
  const unchecked = doubtful.at(0);
  if (unchecked && !isVouchedFor) {
    const says = unchecked.neuronpediaId
      ? `is for ${unchecked.neuronpediaId} on Neuronpedia`
      : "does not say which SAE it describes";
    return { question: `${what} ${says}. Was it made for ${own}?` };
  }

  // A feature's first description counts. An earlier one's score goes with it.
  const changes = new Map(
    rows
      .toReversed()
      .map(({ feature, description, source, score, category }) => [feature, { description, source, score, category }]),
  );
  const file = keptFile(workspaceFolder, IMPORTED.file);
  await changeKept(file, IMPORTED.schema, sae.fingerprint, changes);
  const unread = rows.flatMap(({ unreadScore }) => unreadScore ?? []);
  if (unread.length > 0)
    problems.push(
      `Left out the score of ${formatQuantity(unread.length, "row")}, which is not a number. The first is "${showBriefly(unread[0])}".`,
    );
  const others = read.rows.length - rows.length;
  const leftOut = others > 0 ? ` Left out: ${formatQuantity(others, "row")} about other SAEs.` : "";
  return {
    message: `Kept the descriptions of ${formatQuantity(changes.size, "feature")} in ${file}.${leftOut}`,
    problems,
  };
}

/** `other` names the SAE that a row is about, where that is known not to be this one. */
async function judge(
  { fingerprint, neuronpediaId }: ForeignRow,
  sae: Sae,
): Promise<{ isChecked: boolean; other?: string }> {
  if (fingerprint) {
    const other = `the SAE whose fingerprint starts with ${fingerprint.slice(0, 12)}`;
    return { isChecked: true, other: fingerprint === sae.fingerprint ? undefined : other };
  }
  if (!neuronpediaId) return { isChecked: false };
  if (neuronpediaId === sae.neuronpediaId) return { isChecked: true };
  const published = await saeOnNeuronpedia(neuronpediaId);
  const couldBeThisOne = !published && !sae.neuronpediaId && sae.name !== BUNDLED_SAE_FOLDER;
  return couldBeThisOne
    ? { isChecked: false }
    : { isChecked: true, other: published ?? `${neuronpediaId} on Neuronpedia` };
}
