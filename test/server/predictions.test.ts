/** Tints and hovers from the whole model, as the editor gets them. */
import { expect, test } from "vitest";
import { LEVELS } from "../../src/protocol/reading";
import { fixture, readJsonFile } from "../support/files";
import { TINY_MODEL } from "../support/lens";
import { at, startAsExtension } from "../support/server";

const { text: TEXT, models, pairs } = readJsonFile(fixture("expected", "predictions.json"));
const { surprisal } = models.find(({ model }) => model === "llama");
const uri = "untitled:1";

async function openText(text, lens = undefined) {
  const server = await startAsExtension(lens);
  const textDocument = { uri, languageId: "trace", version: 1, text };
  await server.connection.sendNotification("textDocument/didOpen", { textDocument });
  const hover = async (position) =>
    (await server.connection.sendRequest("textDocument/hover", { textDocument: { uri }, position })).contents.value;
  const show = (view) => server.notify("setView", { chartedFeatures: [], ...view });
  async function untilTitled(title) {
    await expect.poll(async () => (await server.reading(uri)).summary.legend?.title).toMatch(title);
    return (await server.reading(uri)).tokens;
  }
  return { server, hover, show, untilTitled };
}

test("a lens with only a model is tinted by surprisal, and its first hover has the likeliest tokens", async () => {
  const { hover, untilTitled } = await openText(TEXT, { model: TINY_MODEL });
  expect(await hover(at(0, TEXT.length - 1))).toContain(
    `Surprisal ${surprisal.at(-1).toFixed(2)} nats. Likeliest here`,
  );
  const levels = (await untilTitled(/^Surprisal$/)).map(({ level }) => level);
  expect(levels).toEqual([undefined, ...surprisal.map((nats) => Math.round(LEVELS * Math.min(1, nats / 12)))]);
});

test("nothing is predicted until it is asked for, and a second model's failure leaves the reading as it is", async () => {
  const [{ text, kl }] = pairs;
  const { server, hover, show, untilTitled } = await openText(text);
  const last = at(0, text.length - 1);
  const before = await hover(last);
  expect(before).not.toContain("Likeliest");

  await show({ tint: "kl", versus: { versusAdapter: fixture("adapters", "lora") } });
  await untilTitled(/^KL against llama \+ lora$/);
  expect(await hover(last)).toContain(`KL ${kl.at(-1).toFixed(3)} nats`);

  await show({ tint: "distance", versus: { versusModel: fixture("adapters", "lora") } });
  const tokens = await untilTitled(/^Distance: .*not a model/);
  expect(tokens.filter(({ level }) => level !== undefined)).toEqual([]);
  expect(await hover(last)).toBe(before);

  const selected = await server.request("getSelectedTokens", { uri, range: { start: last, end: at(0, text.length) } });
  expect(selected).toEqual([tokens.length - 1]);
});
