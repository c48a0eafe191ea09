import { EventEmitter, once } from "node:events";
import { ListTraces } from "../../src/protocol/files";
import {
  type InitializationOptions,
  LensChanged,
  type LensSettings,
  type RequestParams,
  ReadingGrew,
} from "../../src/protocol/lsp";
import type { View } from "../../src/protocol/reading";
import { startLanguageServer } from "./language-server";

const FEWEST_TINTED = 32;

/** A language server that takes its client for the extension, with promises of what the user would see. */
export async function startAsEditor(settings: Omit<LensSettings, "extraProbes">, view: Partial<View> = {}) {
  const server = startLanguageServer();
  const events = new EventEmitter();
  server.connection.onNotification(ReadingGrew, ({ uri, version, part }) => {
    events.emit("grew", part.from + part.tokens.length);
    // A few tokens may come at once from another trace with the same prefix, and do not count.
    if (part.tokens.filter(({ level }) => level !== undefined).length >= FEWEST_TINTED) events.emit(`tinted ${uri}`);
    if (part.summary.isComplete) events.emit(`complete ${uri} ${version}`, part.summary.totalTokens);
  });
  server.connection.onNotification(LensChanged, ({ device }) => {
    if (device) events.emit("engine", device);
  });
  const tracescope = { settings: { ...settings, extraProbes: [] }, view: { chartedFeatures: [], ...view } };
  await server.initialize({ tracescope } satisfies InitializationOptions);
  return {
    ...server,
    events,
    list: (uri: string, changes: Partial<RequestParams<typeof ListTraces>> = {}) =>
      server.connection.sendRequest(ListTraces, {
        uri,
        order: "File order",
        filter: "",
        from: 0,
        count: 1000,
        ...changes,
      }),
    tinted: (uri: string) => once(events, `tinted ${uri}`),
    /** Gives the number of tokens. */
    complete: async (uri: string, version = 1) => Number((await once(events, `complete ${uri} ${version}`))[0]),
  };
}
