/** The items of OpenAI's Responses API, which lists reasoning, calls and results among the messages. */
import { type Fields, isFields, toList } from "../fields";

const CALL = /(?<!^tool)_call$/;
const RESULT = /_call_output$|^tool_search_output$/;
const OTHERS: readonly unknown[] = ["reasoning", "compaction", "compaction_summary", "mcp_list_tools"];

/** Where a tool that ran on the provider's side keeps its result, in the item of its call. */
const OUTPUTS = ["error", "output", "outputs", "results"];
const BOOKKEEPING = /^(?:type|id|call_id|status|phase|container_id|metadata|internal_.*)$/;

type Item = Fields & { readonly type: string };

function isItem(value: unknown): value is Item {
  if (!isFields(value) || typeof value.type !== "string" || value.role) return false;
  return CALL.test(value.type) || RESULT.test(value.type) || OTHERS.includes(value.type);
}

/** Whether a value is the `output` of a response, and not a list of replies or of one message's blocks. */
export function isItemList(value: unknown): value is readonly unknown[] {
  const items = toList(value);
  return items.some(isItem) && items.every((item) => isItem(item) || (isFields(item) && item.role));
}

/** Plain messages. What the model wrote in one go, as its reasoning, words and parallel calls, is one message. */
export function joinItems(items: readonly unknown[]): readonly unknown[] {
  if (!items.some(isItem)) return items;
  const messages: unknown[] = [];
  let open: unknown[] | undefined;
  for (const message of items.flatMap((item) => (isItem(item) ? toMessages(item) : [item]))) {
    const isSpoken = isFields(message) && message.role === "assistant" && Object.keys(message).every(isPlainKey);
    if (isSpoken && open) open.push(message.content);
    else if (isSpoken) messages.push({ ...message, content: (open = [message.content]) });
    else {
      messages.push(message);
      open = undefined;
    }
  }
  return messages;
}

/** Another key, such as `tool_calls`, would be lost if its message were joined to another. */
function isPlainKey(key: string): boolean {
  return key === "role" || key === "content" || BOOKKEEPING.test(key);
}

function toMessages(item: Item): Fields[] {
  const { type, call_id: id = item.id } = item;
  const result = (output: unknown) => ({ role: "tool", tool_call_id: id, content: toContent(output) });
  if (type === "reasoning") return [{ role: "assistant", content: item }];
  if (type.startsWith("compaction")) return [{ role: "user", content: "[redacted summary]" }];
  if (!CALL.test(type)) return [result(item.output ?? item.tools ?? "")];

  const isPicture = type === "image_generation_call";
  const outputKeys = isPicture ? ["result"] : OUTPUTS;
  const details = Object.entries(item).filter(([key]) => !BOOKKEEPING.test(key) && !outputKeys.includes(key));
  const name = item.name ?? type.replace(CALL, "");
  const input = item.arguments ?? item.input ?? item.action ?? (item.name ? {} : Object.fromEntries(details));
  const call = { role: "assistant", content: { type: "tool_use", id, name, input } };
  const output = outputKeys.map((key) => item[key]).find((value) => value !== undefined && value !== null);
  return output === undefined ? [call] : [call, result(isPicture ? [{ type: "image", data: output }] : output)];
}

/** An output is a text, blocks of a message, or data of the tool's own. */
function toContent(output: unknown): unknown {
  if (isFields(output) && output.type === "computer_screenshot") return { ...output, type: "image" };
  const isBlock = (block: unknown) => isFields(block) && /^(?:\w+put_)?(?:text|image|file)$/.test(String(block.type));
  const isBlocks = toList(output).length > 0 && toList(output).every(isBlock);
  return typeof output === "string" || isBlocks ? output : JSON.stringify(output);
}
