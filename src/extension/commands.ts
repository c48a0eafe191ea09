import { continueTrace, saveContinuation, steerTrace } from "./ask/continue";
import { runFineTuning } from "./ask/fine-tune";
import { exportChart } from "./chart/export";
import { chooseSecondLens, rescoreWithoutSpan } from "./chart/overlay-commands";
import type { CommandTable } from "./command-table";
import { importDescriptions } from "./descriptions/import";
import { renameFeature } from "./descriptions/rename";
import { chooseLens } from "./lenses/choose";
import { doctor, setUpCuda } from "./lenses/devices";
import { switchPrecision } from "./lenses/precision";
import { addProbe, removeProbe } from "./lenses/probe-files";
import { filter, openTraceFile, openTraceFolder, openTraces, sort, step } from "./list/commands";
import { chooseEncoding, chooseFields, choosePositiveLabels } from "./list/mapping";
import type { OpenFile } from "./list/open-files";
import { HIT_COMMANDS } from "./monitor/commands";
import { OPERATION_COMMANDS } from "./operations/start";
import { PICKER_COMMANDS } from "./pickers/commands";
import type { Mark } from "./probes/examples";
import { importProbe } from "./probes/import";
import { makeQuickProbe, markExample, saveQuickProbe } from "./probes/quick";
import { openTraceAtCursor, highlightText, activeEditor, currentDocument } from "./reading/commands";
import { explainTrace } from "./reading/explain";
import { chooseChartedFeature, chooseHighlight } from "./reading/pickers";
import { exportScores, exportTokens, shareTraces } from "./reading/share";
import { REVIEW_COMMANDS } from "./review/commands";
import type { Services } from "./services";
import { getStarted, openDemo, openPracticeSet } from "./start/demo";
import { getDataset } from "./start/get-dataset";
import { addToPath } from "./start/terminal-path";

/** Those of the Features view are in features/register.ts, as they need that view. */
export const COMMANDS: CommandTable<Services> = {
  ...PICKER_COMMANDS,
  ...OPERATION_COMMANDS,

  // Starting
  getStarted,
  openDemo,
  openPracticeSet,
  getDataset,
  addToPath,

  // The list
  openTraceFile,
  openTraceFolder,
  openTraces,
  chooseEncoding,
  chooseFields,
  choosePositiveLabels,
  nextTrace: (services) => step(services, 1),
  previousTrace: (services) => step(services, -1),
  sort,
  sortAgain: ({ list }) => list.rearrange({ order: list.order }),
  closeTraceFile: ({ list }, clicked?: Partial<OpenFile>) => list.close(clicked?.uri),
  filter,
  clearFilter: ({ list }) => list.rearrange({ filter: "" }),

  // Reading
  openTraceAtCursor,
  openPage: ({ pages }, page: string, preserveFocus: boolean) => pages.open(page, preserveFocus),
  highlightText,
  stopHighlighting: ({ sync }) => sync.stopReadingInPlace(activeEditor().document),
  chooseHighlight,
  explainTrace,
  highlightFeature: ({ choices }, index: unknown) => typeof index === "number" && choices.highlightFeature(index),
  showSeenText: (services) => services.seenTexts.show(currentDocument(services)),
  readAgain: ({ readings }) => readings.retry(),
  renameFeature,
  importDescriptions,

  // Sharing
  shareTraces,
  exportScores,
  exportTokens,

  // The chart
  showChart: ({ chart }) => chart.show(),
  chartFeature: chooseChartedFeature,
  exportCsv: ({ server, readings }) => exportChart(server, readings),
  rescoreWithoutSpan,
  addSecondLens: chooseSecondLens,
  removeSecondLens: ({ overlays }) => overlays.compareWith(undefined),

  // Lenses
  chooseLens,
  addProbe,
  removeProbe,
  forgetToken: ({ hubToken }) => hubToken.forget(),
  switchPrecision,
  setUpCuda,
  doctor,

  // Probes
  importProbe,
  markFor: (services, clicked?: unknown) => markExample(services, true, clicked),
  markAgainst: (services, clicked?: unknown) => markExample(services, false, clicked),
  makeQuickProbe,
  saveQuickProbe,
  removeExample: ({ examples }, mark: Mark) => examples.remove(mark),
  clearExamples: ({ examples }) => examples.clear(),

  // Hits
  ...HIT_COMMANDS,

  // Labels
  ...REVIEW_COMMANDS,

  // Asking a model
  continueTrace: (services) => continueTrace(services),
  steerTrace,
  stopWriting: ({ continuations }) => continuations.stop(),
  saveContinuation,
  runFineTuning,
  setUpEndpoint: ({ endpoint }) => endpoint.setUp().then(() => undefined),
};
