import type { NotificationType, NotificationType0, RequestType } from "vscode-jsonrpc";
import type { Context, Handler } from "./context";

/** A message of the protocol with its handler. The two functions below hold the handler to the message's types. */
export type Route =
  | { readonly kind: "request"; readonly method: string; readonly handle: Handler<unknown, unknown> }
  | {
      readonly kind: "notification";
      readonly method: string;
      readonly handle: (context: Context, params: unknown) => void;
    };

export function request<Params, Result>(
  { method }: RequestType<Params, Result, void>,
  handle: Handler<Params, Result>,
): Route {
  return { kind: "request", method, handle: handle as Handler<unknown, unknown> };
}

export function notification<Params>(
  { method }: NotificationType<Params> | NotificationType0,
  handle: (context: Context, params: Params) => void,
): Route {
  return { kind: "notification", method, handle: (context, params) => handle(context, params as Params) };
}
