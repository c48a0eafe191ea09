import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { maskEndpointKey } from "../../src/protocol/endpoint";
import { either, fault, startEndpoint } from "../support/endpoint";
import { jsonLines, scratchFolder, writeFile } from "../support/files";
import { startAsExtension } from "../support/server";

const KEY = "sk-not-a-real-key";

test("the key reaches the endpoint, and no log, outcome, refusal or file, though the endpoint repeats it", async () => {
  const [server, folder] = [await startAsExtension(), scratchFolder()];
  const file = writeFile("in.jsonl", jsonLines({ text: "short" }, { text: "long" }), folder);
  const endpoint = await startEndpoint((prompt) =>
    prompt.includes("long") ? fault(400, `Too long for ${KEY}.`) : either("Yes", "No", 0.8),
  );
  const input = { file, question: "Is it?", endpoint: endpoint.url, endpointKey: KEY, vllmKey: KEY, outFolder: folder };
  expect(maskEndpointKey(JSON.stringify({ input }, null, 4))).not.toContain(KEY);
  const outcome = await server.run("judge", { ...input, html: path.join(folder, "page.html") });
  expect([endpoint.requests[0].key, outcome.result.failed]).toEqual([`Bearer ${KEY}`, 1]);

  endpoint.answer = () => fault(401, `${KEY} is unknown.`);
  const refused = await server.request("runOperation", {
    operation: "judge",
    input: { ...input, question: "Is that?" },
  });
  expect(refused.refusal).toContain("needs a valid API key");

  const files = readdirSync(folder).map((name) => readFileSync(path.join(folder, name), "utf8"));
  expect(files).toHaveLength(4);
  expect(JSON.stringify([outcome, refused, server.sent(""), files])).not.toContain(KEY);
});
