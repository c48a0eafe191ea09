/** The palette's commands that open a list of more particular ones. It has no VS Code in it, so that tests can read it. */
import { contributes } from "../../../package.json";
import type { CatalogEntry } from "../../protocol/operations";
import { capitalise } from "../../protocol/wording";

interface PickerItem {
  /** The command's name, after "tracescope.". */
  readonly command: string;
  readonly detail: string;
  readonly ignoresFiles?: boolean;
}

/** The items that are not operations, by the name of the command that opens the picker. */
const OTHER_ITEMS: Record<string, readonly PickerItem[]> = {
  open: [
    { command: "openTraceFile", detail: "JSON, JSON Lines, CSV, Excel, Parquet, Arrow, an agent's log or text" },
    { command: "openTraceFolder", detail: "Many files as one list, or a dataset that save_to_disk wrote" },
    { command: "openDemo", detail: "A dozen model-written traces" },
    { command: "openPracticeSet", detail: "118 model-written traces to train on or review, copied to your folder" },
    { command: "getDataset", detail: "Download a public dataset" },
    { command: "chooseEncoding", detail: "For a text file whose characters come out wrong" },
  ],
  train: [{ command: "importProbe", detail: "Take weights from scikit-learn, NumPy or PyTorch", ignoresFiles: true }],
  evaluate: [],
  reviewLabels: [
    { command: "review", detail: "Vote on labels without seeing them" },
    { command: "showDisputes", detail: "List the traces whose label a probe, a detector or a rater contradicts" },
    { command: "triageHits", detail: "Confirm or reject the hits that a scan saved" },
    { command: "chooseSources", detail: "Say which probes, detectors and raters count", ignoresFiles: true },
    { command: "adjudicate", detail: "Decide the labels that are still open" },
    { command: "showSummary", detail: "Progress, and how well the raters agree" },
    { command: "shareReview", detail: "Save the queue and the guide as a file for your raters" },
    { command: "sendVotes", detail: "Save your votes as a file for the review's lead" },
    { command: "addVotes", detail: "Take in a file that a rater or your lead sent" },
    { command: "exportReview", detail: "A copy of the dataset with the labels that the review settled" },
    { command: "changeRater", detail: "The name that your votes are saved under", ignoresFiles: true },
  ],
  ask: [
    { command: "continueTrace", detail: "Have the lens's model continue the open trace", ignoresFiles: true },
    {
      command: "steerTrace",
      detail: "Generate with a feature or a probe added to the activations",
      ignoresFiles: true,
    },
    { command: "setUpEndpoint", detail: "Name a server that answers in place of the lens's model", ignoresFiles: true },
  ],
  export: [
    {
      command: "shareTraces",
      detail: "The open trace, or those chosen in the list, as one HTML file",
      ignoresFiles: true,
    },
    { command: "exportScores", detail: "A row for each trace of the file, as CSV or Parquet" },
    { command: "exportTokens", detail: "A row for each token of the file, for pandas" },
    { command: "exportCsv", detail: "A row for each token of the open trace" },
    { command: "exportReview", detail: "A copy of the dataset with the labels that the review settled" },
  ],
  checkSetup: [
    { command: "doctor", detail: "Show versions and caches, and test each device" },
    { command: "readAgain", detail: "Try again after a failure or a declined download" },
    { command: "switchPrecision", detail: "Fast multiplies in 8 bits on the CPU, and in 16 on a GPU" },
    { command: "setUpCuda", detail: "Download what an NVIDIA GPU needs" },
    { command: "setUpEndpoint", detail: "Name a server that answers in place of the lens's model", ignoresFiles: true },
    { command: "addToPath", detail: 'Give the editor\'s terminals the "tracescope" command' },
    { command: "forgetToken", detail: "Remove it from VS Code's secret storage" },
  ],
};

/** Each picker's items. An operation's spec names the picker that offers it, and it comes before the other items. */
export function listPickers(catalog: readonly CatalogEntry[]): [name: string, items: PickerItem[]][] {
  return Object.entries(OTHER_ITEMS).map(([name, others]) => {
    const operations = catalog.flatMap(({ commands, summary }) =>
      commands
        .filter(({ picker }) => picker === name)
        .map(({ id, detail, ignoresFiles }) => ({
          command: id,
          ignoresFiles,
          detail: detail ?? capitalise(summary),
        })),
    );
    return [name, [...operations, ...others]];
  });
}

/** The manifest alone gives a command its title. */
export function getTitle(command: string): string {
  return contributes.commands.find((entry) => entry.command === `tracescope.${command}`)?.title ?? command;
}
