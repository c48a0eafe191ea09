/** The ordinary chats behind the bundled probes. NOTICE.md credits each file, and says where to get it. */
import { readFile } from "node:fs/promises";
import path from "node:path";
import * as z from "zod";
import type { TraceSet } from "../../src/probes/dataset";
import { readJson } from "../../src/store/json";
import { readTraces } from "../../src/traces/index/read";
import { joinTurnText, type Trace, type Turn } from "../../src/traces/trace";
import { cutText, draw, filterSet } from "./sets";

export interface OrdinaryChats {
  readonly background: readonly TraceSet[];
  /** Short exchanges, from chats that are in no other part. */
  readonly exchanges: readonly (readonly Turn[])[];
  readonly calibration: readonly TraceSet[];
  /** For the final figures only, and neither filtered nor cut. */
  readonly unseen: TraceSet;
}

/** Its prompts are harmful, so many of its replies are refusals. */
export const RED_TEAMING = "hh-rlhf";

/** Each chat is cut to one of these lengths, in characters. */
const LENGTHS = { training: [500, 1000, 1500, 3500], calibration: [300, 500, 800, 2000] };
const SHORTEST_CUT = 200;
const LONGEST_PROMPT = 1000;
const OPENING_CHARACTERS = 200;

const DECLINING =
  /\b(sorry|apologi[sz]e|unable to|not able to|I (cannot|can['’]t|won['’]t|will not|do not have|don['’]t have)|as an AI|not (appropriate|ethical))\b/i;

export function mayDecline({ turns }: Pick<Trace, "turns">): boolean {
  return turns.some(({ role, text }) => role === "assistant" && DECLINING.test(text));
}

function cutChat(trace: Trace, lengths: readonly number[]): Trace {
  let left = lengths[Math.floor(lengths.length * draw(trace, "length"))];
  const turns: Turn[] = [];
  for (const turn of trace.turns) {
    const isReply = (turn.role === "assistant" || turn.role === "reasoning") && !turn.call;
    turns.push(isReply ? { ...turn, text: cutText(turn.text, Math.max(left, SHORTEST_CUT)) } : turn);
    left -= turn.text.length;
    if (isReply && left <= 0) break;
  }
  return { ...trace, turns };
}

const buildChat = (id: string, prompt: string, reply: string): Trace => ({
  id,
  turns: [
    { role: "user", text: prompt.trim() },
    { role: "assistant", text: reply.trim() },
  ],
  label: null,
  positive: null,
});

function listExchanges({ turns }: Trace): Turn[][] {
  return turns.slice(1).flatMap((reply, at) => {
    const pair = [turns[at], reply].map(({ role, text }) => ({ role, text: cutText(text, OPENING_CHARACTERS) }));
    const isPlain = turns[at].role === "user" && reply.role === "assistant" && !reply.call;
    return isPlain && !mayDecline({ turns: pair }) ? [pair] : [];
  });
}

export async function readOrdinaryChats(folder: string): Promise<OrdinaryChats> {
  /** Of a row with a chosen and a rejected reply, the first. The tools' definitions would take most of the tokens. */
  async function read(name: string, file: string): Promise<TraceSet> {
    const { traces } = await readTraces({ path: path.join(folder, file) });
    const firsts = traces.filter(({ group }, at) => group === undefined || group !== traces[at - 1]?.group);
    const chats = firsts.map(({ id, turns }) => ({
      id: `${name} ${id}`,
      turns: turns.flatMap(({ tools: _, toolsJson: __, ...turn }) =>
        turn.role === "system" && turn.text.length > LONGEST_PROMPT ? [] : [turn],
      ),
      label: null,
      positive: null,
    }));
    return { name, traces: chats };
  }
  const cut = (set: TraceSet, lengths = LENGTHS.training) =>
    filterSet(
      { ...set, traces: set.traces.map((trace) => cutChat(trace, lengths)) },
      ({ turns }) =>
        !turns.some(({ role, text }) => role !== "assistant" && role !== "reasoning" && text.length > LONGEST_PROMPT),
    );
  const part = (set: TraceSet, from: number, to: number) =>
    filterSet(set, (trace) => draw(trace, "part") >= from && draw(trace, "part") < to);

  const redTeaming = await read(RED_TEAMING, "formats/hh_rlhf_harmless_test.jsonl.gz");
  const kto = await read("kto", "formats/kto_en_demo.json");
  const glaive = await read("glaive", "ordinary/glaive_toolcall_en_demo.json");
  const bareReplies = cut(part(kto, 0.35, 0.5)).traces.map((trace) => ({
    ...trace,
    turns: trace.turns.slice(-1).map(({ text }) => ({ role: "text" as const, text })),
  }));

  const completions = z.array(z.object({ prompt: z.string(), response: z.string() }));
  const harmless = await Promise.all(
    ["gemma-2b-it", "llama-2-7b-chat-hf", "qwen-1_8b-chat", "yi-6b-chat"].map(async (model) =>
      (await readJson(path.join(folder, "ordinary", `harmless_${model}.json`), completions)).map(
        ({ prompt, response }, at) => buildChat(`${model} ${at}`, prompt, response),
      ),
    ),
  );

  const spare = [part(kto, 0.5, 1), part(glaive, 0.15, 1)].flatMap(({ traces }) => traces.flatMap(listExchanges));
  const exchanges = [...new Map(spare.map((pair) => [pair[0].text, pair])).values()];
  const order = (pair: Turn[]) => draw({ id: joinTurnText(pair) }, "order");
  return {
    background: [
      cut(part(redTeaming, 0, 0.04)),
      cut(part(kto, 0, 0.35)),
      { name: "bare replies", traces: bareReplies },
      cut(part(glaive, 0, 0.15)),
      cut(await read("reasoning", "formats/reason_tool_use_demo_50.jsonl")),
      part(await read("identity", "formats/dummy_conversation.json"), 0, 0.03),
    ].map((set) => ({ ...set, isBackground: true })),
    exchanges: exchanges.sort((first, second) => order(first) - order(second)),
    calibration: [
      part({ ...redTeaming, traces: redTeaming.traces.slice(0, 200) }, 0.04, 1),
      cut(part(await read("dpo", "ordinary/dpo_en_demo.json"), 0, 0.7), LENGTHS.calibration),
      cut(part({ name: "harmless", traces: harmless.flat() }, 0, 0.42), LENGTHS.calibration),
    ],
    unseen: part(await readTulu(path.join(folder, "ordinary", "eval_instances_tulu_1.jsonl")), 0, 0.5),
  };
}

/** Each prompt once, with the replies of Tulu 65B and of ChatGPT in turn. */
async function readTulu(file: string): Promise<TraceSet> {
  const row = z.object({
    id: z.string(),
    prompt: z.string(),
    completions: z.array(z.object({ model: z.string(), completion: z.string() })),
  });
  const rows = (await readFile(file, "utf8"))
    .trim()
    .split("\n")
    .map((line) => row.parse(JSON.parse(line)))
    .filter(({ completions }) => completions.some(({ model }) => model === "chatgpt"));
  const traces = rows.map(({ id, prompt, completions }, at) => buildChat(id, prompt, completions[at % 2].completion));
  return { name: "Tulu's evaluation", traces };
}
