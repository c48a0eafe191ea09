import { ContinueTrace, SaveContinuation } from "../../../protocol/continuing";
import { request } from "../route";
import { continueTrace, saveContinuation } from "./continue-trace";

/** Letting the model continue a trace. */
export const CONTINUING_ROUTES = [request(ContinueTrace, continueTrace), request(SaveContinuation, saveContinuation)];
