import type { AnalyserOptions } from "../../analysis/analyser";
import type { Operation } from "../../operations/operation";
import type { RequestParams, RequestResult } from "../../protocol/lsp";
import type { View } from "../../protocol/reading";
import { Session } from "../../session/session";
import type { Client } from "./client";
import { DescriptionStore } from "./descriptions/description-store";
import { Documents } from "./readings/documents";
import { FeatureStore } from "./features/feature-store";
import { TraceFiles } from "./files/trace-files";
import { LensManager } from "./lenses/lens-manager";
import { BlindReviews } from "./review/blind-reviews";
import type { ReviewSession } from "./review/review-session";
import { LastSources } from "./review/last-sources";
import { Predictors } from "./readings/predictors";
import { SecondLens } from "./readings/second-lens";

/** The state of one editor window, which every request's handler is given. */
export class Context {
  view: View = { chartedFeatures: [] };
  reviewSession?: ReviewSession;
  readonly blindReviews: BlindReviews;
  readonly lastSources = new LastSources();
  readonly session: Session;
  readonly lens: LensManager;
  readonly secondLens: SecondLens;
  readonly predictors: Predictors;
  readonly files: TraceFiles;
  readonly documents: Documents;
  readonly features: FeatureStore;
  readonly descriptions: DescriptionStore;

  constructor(
    readonly client: Client,
    options: AnalyserOptions,
    readonly operations: readonly Operation[],
  ) {
    this.session = new Session({}, options);
    this.lens = new LensManager(client, this.session, async (analyser, signal) => {
      await Promise.all([this.descriptions.follow(analyser.lens, signal), this.files.scores.follow(analyser, signal)]);
      this.features.describe(analyser.lens);
    });
    this.secondLens = new SecondLens(this.lens);
    this.predictors = new Predictors(client, this.lens);
    this.files = new TraceFiles(client, this.session, this.lens);
    this.documents = new Documents(this.files, {
      client,
      lens: this.lens,
      scores: this.files.scores,
      predictors: this.predictors,
      view: () => this.view,
    });
    this.blindReviews = new BlindReviews(this.files.blindGuard, client, () => this.documents.readAgain());
    this.lens.onChange = () => {
      this.files.scores.clear();
      this.documents.readAgain();
    };
    this.features = new FeatureStore(this);
    this.descriptions = new DescriptionStore(client, this.lens, () => this.documents.redraw());
  }
}

export type Handler<Params, Result> = (context: Context, params: Params, signal: AbortSignal) => Promise<Result>;

export type RequestHandlerFn<Type> = Handler<RequestParams<Type>, RequestResult<Type>>;
