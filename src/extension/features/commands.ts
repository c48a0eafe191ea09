/** What the Features view's rows and buttons do. */
import { Selection, TextEditorRevealType, Uri, window } from "vscode";
import type { FeatureOrder } from "../../protocol/features";
import type { ListedTrace } from "../../protocol/files";
import { PAGE_SCHEME } from "../../protocol/lsp";
import { MOST_CHARTED } from "../choices";
import { offer } from "../dialogs/actions";
import { requestOperation } from "../operations/request";
import { toRange } from "../ranges";
import type { Services } from "../services";
import type { FeatureRow } from "./items";
import { openFeaturePage } from "./page";
import type { FileRanking } from "./ranking";
import type { FeaturesView } from "./view";

export type FeatureServices = Services & { readonly view: FeaturesView };

/** Tints the current trace with a feature, and goes to its peak. With no trace to tint, it opens the feature's page. */
export async function showFeature(services: Services, { index, range }: FeatureRow): Promise<void> {
  const editor = window.visibleTextEditors.find(({ document }) => document === services.readings.current);
  if (!editor) return openFeaturePage(services, index);
  services.choices.tintFeature(index);
  if (!range) return;
  const peak = toRange(range);
  // Inside the token, where the cursor stands for no other. A selection that the view lists is left as it is.
  const inside = editor.document.positionAt(editor.document.offsetAt(peak.end) - 1);
  if (editor.selection.isEmpty) editor.selection = new Selection(inside, inside);
  editor.revealRange(peak, TextEditorRevealType.InCenterIfOutsideViewport);
}

const ORDERS: readonly { order: FeatureOrder; label: string; detail: string }[] = [
  {
    order: "contribution",
    label: "By contribution",
    detail: "What each adds to the score. A selection is ranked by the next",
  },
  { order: "unusual", label: "By how unusual", detail: "How much more often each fires here than it usually does" },
  { order: "peak", label: "By peak", detail: "Each one's highest activation" },
];

export function chooseFeatureOrder({ view }: FeatureServices): Promise<void> {
  const actions = ORDERS.map(({ order, ...words }) => ({
    ...words,
    description: order === view.order ? "in use" : undefined,
    run: () => view.rankBy(order),
  }));
  return offer("Rank This Trace's Features", "In which order", actions);
}

export async function showRanking({ view }: FeatureServices, ranking: FileRanking): Promise<void> {
  view.show({ ranking });
  await view.reveal();
}

export async function chooseHoldingFeatures({ view }: FeatureServices): Promise<void> {
  const { ranking } = view;
  const holding = ranking?.features.filter(({ side }) => side !== "chance").map(({ index }) => index) ?? [];
  if (!ranking || holding.length === 0)
    throw new Error("No feature is significant after the correction for multiple comparisons, so none was chosen.");
  await view.choose(holding, ranking);
}

/** From the Traces view, with the trace that was clicked. From elsewhere, with the one that is open. */
export async function compareFeatures({ readings, view }: FeatureServices, clicked?: Partial<ListedTrace>) {
  const open = readings.current?.uri;
  const other = clicked?.page ?? (open?.scheme === PAGE_SCHEME ? open.toString() : undefined);
  if (other === undefined) throw new Error("Open a trace from the Traces view first.");
  view.show({ other });
  await view.reveal();
}

export function chartChosenFeatures({ choices, chart, view }: FeatureServices): void {
  const { indices } = view.chosen;
  if (indices.length > MOST_CHARTED)
    throw new Error(`The chart holds ${MOST_CHARTED} features, and ${indices.length} are chosen. Untick some.`);
  choices.chartOnly(indices);
  chart.show();
}

/** The features were ranked by their peaks, so the probe starts out with the pooling that reads those. */
export async function trainOnChosenFeatures(services: FeatureServices): Promise<void> {
  const { indices: features, chosenOn } = services.view.chosen;
  const looked = { chosenOn: chosenOn.files.map((file) => Uri.parse(file).fsPath), chosenOnTraces: chosenOn.traces };
  await requestOperation("train", { given: { input: "features", pooling: "max", features, ...looked } });
}
