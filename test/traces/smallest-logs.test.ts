import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { fixture } from "../support/files";
import { read } from "../support/traces";

test.each([
  ["inspect.json", 1],
  ["petri.json", 1],
  ["claude-code.jsonl", 1],
  ["codex.jsonl", 1],
  ["swe-agent.json", 1],
  ["atif.json", 1],
  ["api.jsonl", 2],
  ["vllm-verl.jsonl", 2],
  ["rendered.jsonl", 5],
  ["blocks.json", 1],
  ["rollout.json", 1],
])("%s, with only the keys that it needs, opens as chats", async (name, count) => {
  const { traces, problems } = await read(name, readFileSync(fixture("shapes", name), "utf8"));
  expect(problems).toEqual([]);
  expect(traces).toHaveLength(count);
  expect(traces.filter(({ turns }) => turns[0].role === "text")).toEqual([]);
});
