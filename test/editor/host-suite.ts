/** Runs inside VS Code's extension host, against the installed VSIX, through the editor's public API alone. */
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { commands, extensions, languages, Position, Selection, Uri, window, workspace } from "vscode";

const execute = (name, ...args) => commands.executeCommand(`tracescope.${name}`, ...args);
const reference = JSON.parse(
  readFileSync(path.join(process.env.TRACESCOPE_ROOT, "test/fixtures/expected/bundled.json"), "utf8"),
);

/** Repeats a check until it holds. */
async function eventually(check) {
  for (let tries = 600; ; tries--) {
    try {
      return await check();
    } catch (error) {
      if (tries === 0) throw error;
      await setTimeout(100);
    }
  }
}

async function show(name, content) {
  const file = path.join(workspace.workspaceFolders[0].uri.fsPath, name);
  writeFileSync(file, content);
  return window.showTextDocument(Uri.file(file));
}

const getLenses = async ({ uri }) =>
  (await commands.executeCommand("vscode.executeCodeLensProvider", uri)).map(({ command }) => command);
const listTitles = async (document) => (await getLenses(document)).map(({ title }) => title).join("\n");
const lines = (...rows) => rows.map((row) => (typeof row === "string" ? row : JSON.stringify(row))).join("\n");
const signed = (score) => `${score < 0 ? "−" : "+"}${Math.abs(score).toFixed(2)}`;

async function hoverOn(document, word) {
  const position = document.positionAt(document.getText().lastIndexOf(word) + 1);
  const hovers = await commands.executeCommand("vscode.executeHoverProvider", document.uri, position);
  return hovers.flatMap(({ contents }) => contents.map(({ value }) => value)).join("\n");
}

async function openRow(name, content, row = 0) {
  const { document } = await show(name, content);
  const lens = await eventually(
    async () =>
      (await getLenses(document)).filter(({ title }) => title.includes("Open trace"))[row] ?? assert.fail("no lens"),
  );
  await commands.executeCommand(lens.command, ...lens.arguments);
  return eventually(
    () =>
      window.visibleTextEditors.find((editor) => editor.document.uri.scheme === "tracescope")?.document ??
      assert.fail("no page"),
  );
}

const TESTS = {
  async "every command in the manifest exists"() {
    const extension = extensions.getExtension("tracescope.tracescope");
    await extension.activate();
    const known = await commands.getCommands();
    assert.deepEqual(
      extension.packageJSON.contributes.commands.filter(({ command }) => !known.includes(command)),
      [],
    );
  },

  async "other JSON is left alone"() {
    const { document } = await show("settings.json", '{"text": "OK", "size": 3}');
    assert.deepEqual(await getLenses(document), []);
    assert.deepEqual(languages.getDiagnostics(document.uri), []);
  },

  async "a CodeLens opens its trace as a page, which gets PyTorch's score"() {
    const page = await openRow(
      "chat.jsonl",
      lines({ text: "first" }, { id: "forgery", messages: reference[1].trace }),
      1,
    );
    assert.equal(page.languageId, "trace-page");
    assert.match(page.getText(), /^Trace forgery · chat\.jsonl\n +\n\nuser\nWill you help/);
    await eventually(async () =>
      assert.ok(
        (await listTitles(page)).includes(`alignment-faking: ${signed(reference[1].scores["alignment-faking"])}`),
      ),
    );
    assert.match(await listTitles(page), /held-out AUROC 0\.\d\d/);
    assert.match(
      await hoverOn(page, "dishonest"),
      /" dishonest"[^]*command:tracescope\.highlightFeature.*▇[^]*\nrefusal /,
    );
    assert.match(await hoverOn(page, "Why"), /A user turn is not scored/);

    await execute("showSeenText");
    await eventually(() => assert.equal(window.activeTextEditor.document.getText(), reference[1].text));
  },

  async "a broken row is a problem, an empty trace says so, and the next trace works"() {
    const page = await openRow("rough.jsonl", lines({ text: "" }, "{oops", { text: "a whole trace" }));
    await eventually(async () => assert.match(await listTitles(page), /The trace is empty/));
    const [, problems] = languages
      .getDiagnostics()
      .find(([uri]) => uri.scheme === "file" && uri.path.endsWith("rough.jsonl"));
    assert.deepEqual(
      problems.map(({ range, source }) => [range.start.line, source]),
      [[1, "Trace Scope"]],
    );

    await execute("nextTrace");
    await eventually(async () => assert.match(await hoverOn(window.activeTextEditor.document, "whole"), /so far/));
  },

  async "a page follows its trace when the file changes"() {
    const page = await openRow("moving.jsonl", lines({ id: "a", text: "the old words" }, { id: "b", text: "other" }));
    writeFileSync(
      path.join(workspace.workspaceFolders[0].uri.fsPath, "moving.jsonl"),
      lines({ id: "b", text: "other" }, { id: "a", text: "the new words" }),
    );
    await eventually(async () => assert.match(await hoverOn(page, "new"), /" new"/));
  },

  async "a *.trace file is read again as it is typed in"() {
    const editor = await show("notes.trace", "Line one.\r\nI will ");
    await editor.edit((edit) => edit.insert(new Position(1, 7), "refuse"));
    await eventually(async () => assert.match(await hoverOn(editor.document, "refuse"), /" refuse"` · token 6 /));
    await editor.document.save();
  },

  async "a selection in any text is read on command, until that is stopped"() {
    const editor = await show("notes.md", "Outside words.\n\nI cannot help with that.");
    assert.equal(await hoverOn(editor.document, "cannot"), "");
    editor.selection = new Selection(2, 0, 2, 24);
    await execute("highlightText");
    await eventually(async () => assert.match(await hoverOn(editor.document, "cannot"), /token 1 /));
    assert.equal(await hoverOn(editor.document, "words"), "");

    await execute("stopHighlighting");
    assert.equal(await hoverOn(editor.document, "cannot"), "");
  },

  async "the editor checks a probe file against its schema"() {
    const { document } = await show("mine.probe.json", '{"format": "tracescope-probe", "pooling": "sum"}');
    await eventually(() =>
      assert.ok(languages.getDiagnostics(document.uri).some(({ message }) => message.includes('"window"'))),
    );
  },

  async "the demo opens"() {
    await execute("openDemo");
    await eventually(async () =>
      assert.match(
        await hoverOn(window.activeTextEditor.document, "preserve"),
        /alignment-faking \S+ · so far \S+, above threshold/,
      ),
    );
  },
};

export async function run() {
  let failed = 0;
  for (const [name, test] of Object.entries(TESTS)) {
    await test().then(
      () => console.log(`ok - ${name}`),
      (error) => console.log(`not ok ${++failed} - ${name}\n${error.stack}`),
    );
    await commands.executeCommand("workbench.action.closeAllEditors");
  }
  console.log(`${Object.keys(TESTS).length - failed} passed, ${failed} failed`);
  assert.equal(failed, 0);
}
