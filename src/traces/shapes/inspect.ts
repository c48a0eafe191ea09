/** A sample of an Inspect log. */
import { TraceError } from "../../store/errors";
import { type Fields, isFields, toList, lookUp } from "../fields";
import { joinPrefills, numberRows, selectBranches } from "./branches";
import { getRole } from "./messages";

const ATTACHMENT = /^(?:attachment|tc):\/\/(.+)$/;

export function isInspectSample(row: Fields): boolean {
  return typeof row.epoch === "number" && "input" in row && "target" in row && Array.isArray(row.messages);
}

interface Chat {
  readonly messages: readonly unknown[];
  /** The call of the model that tells which tools it had. */
  readonly call?: Fields;
}

/** The sample as a plain row, and one more for each branch of an audit that was rolled back. Its epochs share a group. */
export function rowsOfInspectSample(sample: Fields): Fields[] {
  const { id, epoch, target, metadata, error } = sample;
  const scores = Object.entries(isFields(sample.scores) ? sample.scores : {});
  const pick = (part: string) =>
    Object.fromEntries(
      scores.map(([name, score]) => [name, isFields(score) ? score[part] : part === "value" ? score : null]),
    );
  const attachments = sample.attachments ?? lookUp(sample, "transcript.content");
  const audited = findAuditedChats(sample);
  const rows = (audited ?? [findChat(sample)]).map(({ messages, call }, branch) => ({
    id: epoch === 1 ? String(id) : `${String(id)}_epoch_${String(epoch)}`,
    sample: id,
    epoch,
    target,
    model: audited ? call?.model : lookUp(sample, "output.model"),
    scores: pick("value"),
    explanations: pick("explanation"),
    metadata,
    error: isFields(error) ? error.message : undefined,
    ...(audited && { rolled_back: branch > 0 }),
    tools: resolved(call?.tools, attachments),
    messages: joinPrefills(toList(resolved(messages, attachments))),
  }));
  return numberRows(rows);
}

/** In Petri's and Bloom's runs, the sample's own messages may be the auditor's, or a mix. The target's calls are not. */
function findAuditedChats(sample: Fields): Chat[] | undefined {
  const calls = listCalls(sample);
  const ofTarget = calls.filter((call) => call.role === "target" && getReply(call));
  if (ofTarget.length === 0 || !calls.some(({ role }) => role === "auditor")) return undefined;
  return selectBranches(ofTarget.map((call) => ({ call, messages: [...listInput(sample, call), getReply(call)] })));
}

/** An agent that keeps its own chat, or a run that was cut off, leaves its messages only in its calls of the model. */
function findChat(sample: Fields): Chat {
  const calls = listCalls(sample);
  const own = [...toList(sample.messages), ...fromPool(sample, sample.message_refs)];
  // Other calls may be a monitor's. The sample's output tells which is the agent's, and failing that, the first call does.
  const output = getReply(sample);
  const call = calls.findLast((event) =>
    output
      ? isFields(output) && output.id !== undefined && lookUp(event, "output.choices.0.message.id") === output.id
      : event.model === calls[0].model && event.role === calls[0].role,
  );
  if (own.some((message) => getRole(message) === "assistant")) return { messages: own, call: call ?? calls.at(0) };

  const opening = typeof sample.input === "string" ? [{ role: "user", content: sample.input }] : toList(sample.input);
  const asked = call ? listInput(sample, call) : own.length > 0 ? own : opening;
  const reply = call ? getReply(call) : output;
  return { messages: reply ? [...asked, reply] : asked, call: call ?? calls.at(0) };
}

/** Not those of a grader. */
function listCalls(sample: Fields): Fields[] {
  const events = toList(sample.events).filter(isFields);
  const scoring = events.findIndex(isScoring);
  return events.slice(0, scoring < 0 ? undefined : scoring).filter(({ event }) => event === "model");
}

function listInput(sample: Fields, call: Fields): unknown[] {
  return [...toList(call.input), ...fromPool(sample, call.input_refs)];
}

function getReply(sampleOrCall: Fields): unknown {
  return lookUp(sampleOrCall, "output.choices.0.message");
}

/** From here on, the model that is called is a grader. */
function isScoring({ event, type }: Fields): boolean {
  return (event === "span_begin" || event === "step") && (type === "scorers" || type === "scorer");
}

/** Each reference is a range of the pool, without its end. */
function fromPool(sample: Fields, references: unknown): unknown[] {
  const pool = toList(lookUp(sample, "events_data.messages"));
  return toList(references).flatMap((range) => {
    const [start, end] = toList(range).map(Number);
    if (!(end <= pool.length)) throw new TraceError("it refers to messages that the log does not hold");
    return pool.slice(start, end);
  });
}

function resolved(value: unknown, attachments: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => resolved(item, attachments));
  if (isFields(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, resolved(item, attachments)]));
  const key = typeof value === "string" ? ATTACHMENT.exec(value)?.[1] : undefined;
  if (key === undefined) return value;
  if (isFields(attachments) && Object.hasOwn(attachments, key)) return attachments[key];
  throw new TraceError(`it refers to the attachment ${key}, which the log does not hold`);
}
