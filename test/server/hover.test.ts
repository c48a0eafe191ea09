import { once } from "node:events";
import { marked } from "marked";
import { expect, test } from "vitest";
import { expected } from "../support/expected";
import { copyWith, writeFile } from "../support/files";
import { allEngines, listEngines, TINY, TINY_MODEL, TINY_SAE, tinyProbe, weights } from "../support/lens";
import { startAsExtension, startServer } from "../support/server";

const URI = "file:///a.trace";
const unpadded = (markdown) => markdown.replaceAll("\u2002\u200B", "");

async function plainClient(sae = TINY_SAE, probe = tinyProbe()) {
  const server = startServer(["--stdio", "--model", TINY_MODEL, "--sae", sae, "--probe", probe, "--device", "cpu"]);
  await server.initialize();
  return server;
}

test("any LSP client gets a hover, which waits for the reading and has the reference's strongest feature", async () => {
  const { facts, tensors } = expected("sae-topk");
  const server = await plainClient();
  await server.open(URI, facts.text);
  const { contents, range } = await server.hover(URI, 0, facts.text.length - 1);

  const last = tensors.features.at(-1);
  const strongest = Math.max(...last);
  expect(range.end).toEqual({ line: 0, character: facts.text.length });
  expect(contents.value).toContain(`token ${facts.ids.length - 1} · id ${facts.ids.at(-1)}`);
  expect(unpadded(contents.value)).toContain(`| #${last.indexOf(strongest)} | ${strongest.toPrecision(3)}\u00A0▇▇▇ |`);
  const listed = [...contents.value.matchAll(/^\| #(\d+)/gm)].map(([, index]) => Number(index));
  expect(listed.slice(0, 5)).toEqual([...last.keys()].sort((a, b) => last[b] - last[a]).slice(0, 5));
  expect(contents.value).toMatch(/^[^\n]*\n\n(\|.*\n)+\ntiny \S+ · so far /);
  expect(server.log.filter(({ method }) => method.startsWith("tracescope/"))).toEqual([]);
});

test("the hover gives the token's score and the curve so far", async () => {
  const { facts, tensors } = expected("llama");
  const server = await plainClient();
  await server.open(URI, facts[0].trace);
  const { value } = (await server.hover(URI, 0, 6)).contents;

  const position = Number(/token (\d+)/.exec(value)[1]);
  const scores = tensors[0]
    .slice(1, position + 1)
    .map((row) => row.reduce((z, x, index) => z + x * weights(32)[index], 0.25));
  const [own, curve] = /^tiny (\S+) · so far (\S+),/m
    .exec(unpadded(value))
    .slice(1)
    .map((number) => Number(number.replace("−", "-")));
  expect(own).toBeCloseTo(scores.at(-1), 1);
  expect(curve).toBeCloseTo(scores.reduce((sum, z) => sum + z) / scores.length, 1);
});

test("hovers land on the right character after CRLF and emoji, and list the tokens that share one", async () => {
  const server = await plainClient();
  await server.open(URI, "a\r\n\r\n🙏🙏?");
  expect((await server.hover(URI, 2, 4)).contents.value).toMatch(/^`"\?"`/);
  expect((await server.hover(URI, 2, 2)).contents.value.match(/`"🙏"`/g)).toHaveLength(4);
  expect((await server.hover(URI, 0, 0)).contents.value).toContain("Position 0 is not scored");
});

test("markup in a token, a probe's name or a description stays text", async () => {
  const attack = "[x](command:evil) ![i](http://a.example/i.png) <b>b</b> | www.a.example *s* `c`";
  const sae = copyWith(TINY_SAE);
  writeFile("features.json", new Array(64).fill({ description: attack, maximum: 1 }), sae);
  const server = await plainClient(sae, tinyProbe({ name: attack }));
  await server.open(URI, "a`b");
  const html = marked.parse((await server.hover(URI, 0, 1)).contents.value);
  expect(html).not.toMatch(/<(a|img|b|em)\b/);
  expect(html.match(/<code>.*?<\/code>/g)).toEqual(["<code>&quot;`&quot;</code>"]);
  expect(html).toContain("[x](command:evil) ![i](http://a.example/i.png) &lt;b&gt;b&lt;/b&gt; | www.a.example *s* `c`");
});

test("in the extension a long description is cut, and its link's tooltip has all of it as text", async () => {
  const description = 'a "quoted" \\" [x](command:evil) | <b>b</b> and more words than two lines of a hover hold';
  const sae = copyWith(TINY_SAE);
  writeFile("features.json", new Array(64).fill({ description, maximum: 1 }), sae);
  const server = await startAsExtension({ ...TINY, sae });
  await server.open(URI, "some words");
  const [, , table] = marked.lexer((await server.hover(URI, 0, 6)).contents.value);
  expect(table.rows).toHaveLength(5);
  for (const [feature, , text] of table.rows) {
    expect(feature.tokens[0]).toMatchObject({ type: "link", title: expect.stringContaining(description) });
    expect(text.tokens.map(({ type }) => type)).not.toContain("link");
    expect(unpadded(text.text).trim()).toMatch(/^a "quoted".*…/);
  }
});

test("other documents are left alone, and the engine does not outlive a killed server", async () => {
  const server = await plainClient();
  await server.open("file:///a.md", "some words", "markdown");
  expect(await server.hover("file:///a.md", 0, 5)).toBeNull();
  expect(listEngines(server.child.pid)).toEqual([]);

  await server.open(URI, "some words");
  await server.hover(URI, 0, 5);
  const [engine] = listEngines(server.child.pid);
  server.child.kill("SIGKILL");
  await once(server.child, "exit");
  expect(engine).toBeDefined();
  await expect.poll(() => allEngines().map(({ pid }) => pid)).not.toContain(engine);
});
