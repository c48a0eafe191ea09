import { jsonLines } from "./files";

export const MARKUP = `</script><script>document.title = "ran"</script><img src="x.png" onerror="document.title = 'ran'"> [a](b.html) <!-- **b** \`c\` |`;
export const WITH_EMOJI = "A 👩‍👩‍👧 family,\r\n𝒳 and 日本語 🙂";

/** Rows whose texts a page, a spreadsheet or an index could get wrong. */
export const HOSTILE_TRACES = jsonLines(
  { id: "=1+1", label: 1, text: WITH_EMOJI, note: "@SUM(A1)", epoch: 1, meta: { cost: 2, ok: true }, mixed: 7 },
  {
    id: "<b>markup</b>",
    label: 0,
    messages: [
      { role: "user", content: "🙂?" },
      { role: "assistant", content: MARKUP },
    ],
    ...{ meta: { cost: 0.5 }, mixed: "seven" },
  },
  { id: "007", text: "" },
);
