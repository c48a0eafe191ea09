import { type CancellationToken, LSPErrorCodes, type RequestType, ResponseError } from "vscode-languageserver/node";
import type { AnalyserOptions } from "../analysis/analyser";
import type { RequestParams, RequestResult } from "../protocol/lsp";
import type { View } from "../protocol/reading";
import { isCancellation, getErrorMessage } from "../store/errors";
import type { Client } from "./client";
import { DescriptionStore } from "./features/description-store";
import { Documents } from "./documents";
import { FeatureStore } from "./features/feature-store";
import { TraceFiles } from "./files/trace-files";
import { LensManager } from "./lens-manager";
import { Results } from "./probes/results";
import type { ReviewSession } from "./review/review-session";
import { SecondLens } from "./second-lens";

/** The server's state, which every request's handler is given. */
export class Context {
  view: View = { chartedFeatures: [] };
  reviewSession?: ReviewSession;
  readonly results = new Results();
  readonly lens: LensManager;
  readonly secondLens: SecondLens;
  readonly files: TraceFiles;
  readonly documents: Documents;
  readonly features: FeatureStore;
  readonly descriptions: DescriptionStore;

  constructor(
    readonly client: Client,
    options: AnalyserOptions,
  ) {
    this.lens = new LensManager(client, options, async (lens, signal) => {
      await this.descriptions.follow(lens, signal);
      this.features.describe(lens);
    });
    this.secondLens = new SecondLens(this.lens);
    this.files = new TraceFiles(client, () => this.lens.options.workspaceFolder);
    this.documents = new Documents(this.files, {
      client,
      lens: this.lens,
      scores: this.files.scores,
      view: () => this.view,
    });
    this.features = new FeatureStore(this);
    this.descriptions = new DescriptionStore(client, this.lens, () => this.documents.redraw());
  }

  answer<Params, Result>(type: RequestType<Params, Result, void>, handler: Handler<Params, Result>): void {
    this.client.connection.onRequest(type.method, answering(this, handler));
  }
}

export type Handler<Params, Result> = (context: Context, params: Params, signal: AbortSignal) => Promise<Result>;

export type RequestHandlerFn<Type> = Handler<RequestParams<Type>, RequestResult<Type>>;

/** Fits a handler to the connection. Its errors reach the user in their own words, and cancelling is no error. */
export function answering<Params, Result>(context: Context, handler: Handler<Params, Result>) {
  return async (params: Params, token: CancellationToken): Promise<Result> => {
    const controller = new AbortController();
    token.onCancellationRequested(() => controller.abort());
    try {
      return await handler(context, params, controller.signal);
    } catch (error) {
      throw new ResponseError(
        isCancellation(error) ? LSPErrorCodes.RequestCancelled : LSPErrorCodes.RequestFailed,
        getErrorMessage(error),
      );
    }
  };
}
