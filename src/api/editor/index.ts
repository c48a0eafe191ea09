/** The editor's features that are not batch jobs, independent of how its messages are transported. */
import type { AnalyserOptions } from "../../analysis/analyser";
import type { Operation } from "../../operations/operation";
import type { InitializationOptions } from "../../protocol/lsp";
import { isCancellation, getErrorMessage } from "../../store/errors";
import type { Client } from "./client";
import { Context, type Handler } from "./context";
import { CONTINUING_ROUTES } from "./continuing/routes";
import { prepareRename, rename } from "./descriptions/descriptions";
import { DESCRIPTION_ROUTES } from "./descriptions/routes";
import { definition } from "./features/definition";
import { references } from "./features/references";
import { FEATURE_ROUTES } from "./features/routes";
import { FILE_ROUTES } from "./files/routes";
import { hover } from "./readings/hover";
import { buildOptions } from "./lenses/build-options";
import { LENS_ROUTES } from "./lenses/routes";
import { LIST_ROUTES } from "./list/routes";
import { OPERATION_ROUTES } from "./operations/routes";
import { PROBE_ROUTES } from "./probes/routes";
import type { Documents } from "./readings/documents";
import { READING_ROUTES } from "./readings/routes";
import { REVIEW_ROUTES } from "./review/routes";

const ROUTES = [
  CONTINUING_ROUTES,
  DESCRIPTION_ROUTES,
  FEATURE_ROUTES,
  FILE_ROUTES,
  LENS_ROUTES,
  LIST_ROUTES,
  OPERATION_ROUTES,
  PROBE_ROUTES,
  READING_ROUTES,
  REVIEW_ROUTES,
].flat();

/** The lens of an editor that sends no settings of its own. */
export type EditorOptions = AnalyserOptions;

export type Answer<Params, Result> = (params: Params, signal: AbortSignal) => Promise<Result>;

export function openEditor(client: Client, options: EditorOptions, operations: readonly Operation[]) {
  const context = new Context(client, options, operations);
  const bind =
    <Params, Result>(handler: Handler<Params, Result>): Answer<Params, Result> =>
    (params, signal) =>
      handler(context, params, signal);
  const documents: Pick<Documents, "open" | "change" | "close"> = context.documents;

  return {
    /** Takes up what the extension's user had chosen. */
    restore({ settings, view, raterRecord }: InitializationOptions["tracescope"]): void {
      context.view = view;
      if (raterRecord) context.blindReviews.restore(raterRecord);
      context.lens.options = buildOptions(settings);
    },
    documents,
    hover: bind(hover),
    definition: bind(definition),
    references: bind(references),
    prepareRename: bind(prepareRename),
    rename: bind(rename),
    /** The messages of `protocol/`, by method. */
    requests: ROUTES.filter((route) => route.kind === "request").map(({ method, handle }) => ({
      method,
      answer: bind(handle),
    })),
    notifications: ROUTES.filter((route) => route.kind === "notification").map(({ method, handle }) => ({
      method,
      receive: (params: unknown) => handle(context, params),
    })),
    close(): void {
      context.lens.dispose();
      context.session.close();
    },
  };
}

/** An error reaches the user in its own words, and cancelling is no failure. */
export function describeFailure(error: unknown): { message: string; isCancellation: boolean } {
  return { message: getErrorMessage(error), isCancellation: isCancellation(error) };
}
