import { expect, test } from "vitest";
import { compileChatTemplate } from "../../src/models/chat-template";
import { render } from "../../src/readings/render";

const FRAME = { before: "<s>", after: "" };
const compileTemplate = (chatTemplate) => compileChatTemplate({ chatTemplate });
const EACH = (body) => compileTemplate(`{% for m in messages %}${body}{% endfor %}`);
const PLAIN = EACH("[{{ m.role }}]{{ m.content }}");

const THINKING = EACH("<think>\n{{ m.reasoning_content }}\n</think>\n\n{{ m.content }}");

const turns = (...pairs) => pairs.map(([role, text, continues]) => ({ role, text, continues }));
const seen = (trace, template) =>
  render(trace, template, FRAME)
    .pieces.map(({ text }) => text)
    .join("");

test.each([
  [
    "reasoning goes into a template's think block",
    turns(["reasoning", "a"], ["assistant", "b"]),
    THINKING,
    "<think>\na\n</think>\n\nb",
  ],
  [
    "a think block that is still open does not follow an empty one",
    turns(["reasoning", "<think>a"]),
    THINKING,
    "<think>a",
  ],
  ["without reasoning, the block stays empty", turns(["assistant", "b"]), THINKING, "<think>\n\n</think>\n\nb"],
  [
    "the date is fixed",
    turns(["user", "a"]),
    EACH("{% if strftime_now is defined %}{{ strftime_now('%d %b %Y') }}{% endif %}{{ m.content }}"),
    "26 Jul 2024a",
  ],
  ["bare text stays bare", turns(["text", "<think>a</think>"]), PLAIN, "<s><think>a</think>"],
  [
    "reasoning goes inside its assistant message",
    turns(["user", "a"], ["reasoning", "b"], ["assistant", "c"]),
    PLAIN,
    "[user]a[assistant]b\n\nc",
  ],
  [
    "two messages of one role stay two",
    turns(["user", "a"], ["user", "b"], ["user", "c", true]),
    PLAIN,
    "[user]a[user]b\n\nc",
  ],
  [
    "with no template, turns are paragraphs",
    turns(["user", "a"], ["assistant", "b"]),
    undefined,
    "<s>User: a\n\nAssistant: b",
  ],
  [
    "a template cannot trim text or drop reasoning",
    turns(["assistant", " <think>a</think> b "]),
    EACH("{{ m.content.split('</think>')[-1] | trim }}"),
    " <think>a</think> b ",
  ],
  [
    "turns that a template skips go in as the user's",
    turns(["system", "a"], ["user", "b"], ["assistant", "c"], ["tool", "d"]),
    EACH("{% if m.role in ['user', 'assistant'] %}[{{ m.role }}]{{ m.content }}{% endif %}"),
    "[user]a\n\nb[assistant]c[user]d",
  ],
])("%s", (_, trace, template, text) => {
  expect(seen(trace, template)).toBe(text);
});

test("a template that cannot hold a trace is an error that gives its reason", () => {
  expect(() => seen(turns(["user", "a"]), compileTemplate("{{ raise_exception('Roles must alternate') }}"))).toThrow(
    "Roles must alternate",
  );
  expect(() => seen(turns(["user", "a"]), compileTemplate("nothing"))).toThrow("leaves out");
});
