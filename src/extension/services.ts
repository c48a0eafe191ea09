import type { ExtensionContext } from "vscode";
import { ApproveReplacing } from "../protocol/outputs";
import { Continuations } from "./ask/continuations";
import { EndpointSettings } from "./ask/endpoint";
import { Overlays } from "./chart/overlays";
import { ChartPanel } from "./chart/panel";
import { Choices } from "./choices";
import { HubToken } from "./client/hub-token";
import { Server } from "./client/server";
import { approveReplacing } from "./dialogs/files";
import type { VllmSettings } from "./lenses/vllm-settings";
import { OpenFiles } from "./list/open-files";
import { TraceList } from "./list/trace-list";
import { HitsView } from "./monitor/hits-view";
import { SavedResults } from "./operations/saved-results";
import { Examples } from "./probes/examples";
import { DocumentSync } from "./reading/document-sync";
import { Pages } from "./reading/pages";
import { Readings } from "./reading/readings";
import { SeenTexts } from "./reading/seen-text";
import { BlindnessView } from "./review/blindness-view";
import { DisputesView } from "./review/disputes-view";
import { OpenReview } from "./review/open-review";
import { WorkingState } from "./working-state";
import { ReviewFiles } from "./review/review-files";
import { SummaryPanels } from "./review/summary-panels";

/** The parts of the extension that hold state, each made from those above it. */
export function createServices(context: ExtensionContext, vllm: VllmSettings) {
  const { subscriptions, extensionUri } = context;
  const state = new WorkingState(context);
  const storageUri = state.folder;
  const choices = new Choices(state, vllm);
  const hubToken = new HubToken(context.secrets);
  const server = new Server(context, choices, hubToken);
  server.client.onRequest(ApproveReplacing, approveReplacing);
  const sync = new DocumentSync(server, subscriptions);
  const readings = new Readings(server, sync, subscriptions);
  const list = new TraceList(server, choices, new OpenFiles(state), subscriptions);
  const pages = new Pages(server, subscriptions);
  const continuations = new Continuations(server, pages, storageUri, subscriptions);
  const seenTexts = new SeenTexts(server, subscriptions);
  const overlays = new Overlays(server, readings, state, subscriptions);
  const chart = new ChartPanel({ server, readings, choices, overlays, extensionUri }, subscriptions);
  const examples = new Examples(state, subscriptions);
  const blindness = new BlindnessView(server, state, subscriptions);
  const reviewFiles = new ReviewFiles(subscriptions);
  const review = new OpenReview(
    { server, choices, pages, readings, blindness, reviewFiles, extensionUri },
    subscriptions,
  );
  const disputes = new DisputesView({ server, choices, blindness, reviewFiles }, subscriptions);
  const summaries = new SummaryPanels({ server, choices, reviewFiles, extensionUri }, subscriptions);
  return {
    extensionUri,
    storageUri,
    state,
    choices,
    hubToken,
    vllm,
    endpoint: new EndpointSettings(context.secrets),
    server,
    sync,
    readings,
    list,
    pages,
    continuations,
    seenTexts,
    overlays,
    chart,
    examples,
    savedResults: new SavedResults(state),
    blindness,
    reviewFiles,
    review,
    disputes,
    summaries,
    hits: new HitsView({ server, state, pages, blindness, reviewFiles }, subscriptions),
  };
}

export type Services = ReturnType<typeof createServices>;
