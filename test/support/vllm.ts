import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { fixture, jsonLines } from "./files";
import { listen } from "./hub";

/** A mixture of experts, which the local engine cannot run. */
export const MOE = fixture("served", "qwen3-moe");

const getRecordingFile = (name) => fixture("served", `${name}.jsonl`);

/** A salt is random, and changes no number. */
function buildKey(route, body = {}) {
  return createHash("sha256")
    .update(JSON.stringify([route, { ...body, cache_salt: undefined }]))
    .digest("hex")
    .slice(0, 16);
}

/**
 * A server on loopback that answers through `find`, and keeps what it was asked. A test may set its `tamper`, which is
 * given each reply with its request, and gives another reply, or "cut" to drop the connection.
 */
async function startServer(find, onFinished) {
  const server = { requests: [], underWay: 0, mostUnderWay: 0, tamper: (reply) => reply };
  const origin = await listen(async (incoming, response) => {
    const sent = await text(incoming);
    const request = {
      route: incoming.url,
      body: sent ? JSON.parse(sent) : undefined,
      key: incoming.headers.authorization,
    };
    server.requests.push(request);
    server.mostUnderWay = Math.max(server.mostUnderWay, ++server.underWay);
    response.on("close", () => server.underWay--);
    const reply = await server.tamper(structuredClone(await find(request)), request);
    if (reply === "cut") response.destroy();
    else
      response
        .writeHead(reply.status)
        .end(reply.text ?? JSON.stringify(reply.body).replaceAll("{folder}", JSON.stringify(MOE).slice(1, -1)));
  }, onFinished);
  return Object.assign(server, { url: `${origin}/v1` });
}

/** Gives the replies that a real vLLM gave. `RECORD=1 npm run test:vllm` records them again. */
export function startReplay(name, onFinished = onTestFinished) {
  const lines = readFileSync(getRecordingFile(name), "utf8").trim().split("\n");
  const replies = new Map(lines.map((line) => JSON.parse(line)).map(({ key, ...reply }) => [key, reply]));
  const unrecorded = { status: 418, body: { error: { message: "This request was not recorded." } } };
  return startServer(({ route, body }) => replies.get(buildKey(route, body)) ?? unrecorded, onFinished);
}

/** Passes requests on to a real vLLM. `save` keeps its replies, without this machine's paths. */
export async function startRecorder(name, origin, onFinished) {
  const replies = new Map();
  const server = await startServer(async ({ route, body }) => {
    // They differ from run to run.
    if (route === "/metrics") return { status: 404, text: "" };
    const asked = body && {
      method: "POST",
      body: JSON.stringify(body),
      headers: { "content-type": "application/json" },
    };
    const response = await fetch(origin + route, asked);
    const reply = { status: response.status, body: JSON.parse((await response.text()).replaceAll(MOE, "{folder}")) };
    replies.set(buildKey(route, body), reply);
    return reply;
  }, onFinished);
  const save = () =>
    writeFileSync(
      getRecordingFile(name),
      jsonLines(...[...replies.keys()].sort().map((key) => ({ key, ...replies.get(key) }))),
    );
  return Object.assign(server, { save });
}
