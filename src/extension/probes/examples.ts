import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import {
  commands,
  type Disposable,
  EventEmitter,
  ThemeColor,
  ThemeIcon,
  type TreeDataProvider,
  type TreeItem,
  Uri,
  window,
  workspace,
} from "vscode";
import type { Example } from "../../protocol/probes";
import type { Range } from "../../protocol/reading";
import { inert } from "../dialogs/messages";
import { toRange } from "../ranges";
import type { WorkingState } from "../working-state";

const VIEW = "tracescope.examples";

export interface Mark {
  readonly example: Example;
  readonly positive: boolean;
  readonly uri: string;
  /** Absent for a whole trace. */
  readonly range?: Range;
  /** Set once its document has changed. It still counts, as it was, but its range says nothing. */
  readonly isDisplaced?: boolean;
}

const SIDES = [
  { positive: true, word: "For", icon: "add", colour: new ThemeColor("tracescope.for"), line: "solid" },
  { positive: false, word: "Against", icon: "remove", colour: new ThemeColor("tracescope.against"), line: "dashed" },
];

/** The examples that are marked for a quick probe: listed in a view of their own, and underlined where they lie. */
export class Examples implements TreeDataProvider<Mark> {
  private readonly changed = new EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = window.createTreeView(VIEW, { treeDataProvider: this });
  private readonly underlines = SIDES.map(({ colour, line }) =>
    window.createTextEditorDecorationType({ borderColor: colour, borderStyle: line, borderWidth: "0 0 2px 0" }),
  );

  constructor(
    private readonly state: WorkingState,
    subscriptions: Disposable[],
  ) {
    subscriptions.push(
      this.view,
      ...this.underlines,
      window.onDidChangeVisibleTextEditors(() => this.underline()),
      workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        const moved = contentChanges.length > 0 ? this.marksIn(document.uri) : [];
        if (moved.length > 0)
          this.set(this.marks.map((mark) => (moved.includes(mark) ? { ...mark, isDisplaced: true } : mark)));
      }),
    );
    this.set(this.marks);
  }

  get marks(): readonly Mark[] {
    return this.state.get("examples") ?? [];
  }

  /** Marking the same place again changes its side. */
  add(mark: Mark): void {
    const earlier = this.marksIn(Uri.parse(mark.uri)).find(({ range }) => isDeepStrictEqual(range, mark.range));
    this.set([...this.marks.filter((other) => other !== earlier), mark]);
  }

  remove(mark: Mark): void {
    this.set(this.marks.filter((other) => other !== mark));
  }

  clear(): void {
    this.set([]);
  }

  getChildren(parent?: Mark): Mark[] {
    return parent ? [] : [...this.marks];
  }

  getTreeItem({ example, positive, range, ...mark }: Mark): TreeItem {
    const uri = Uri.parse(mark.uri);
    const { word, icon, colour } = SIDES[positive ? 0 : 1];
    const place = `${range ? "a part of" : "all of"} ${path.basename(uri.path)}`;
    return {
      label: inert(example.firstWords),
      iconPath: new ThemeIcon(icon, colour),
      tooltip: `${word}: ${place}\n\n${example.firstWords}`,
      accessibilityInformation: { label: `${word}: ${example.firstWords}` },
      command: {
        command: "vscode.open",
        title: "Show the Example",
        arguments: [uri, { selection: range && toRange(range), viewColumn: 1 }],
      },
    };
  }

  private marksIn(uri: Uri): Mark[] {
    return this.marks.filter((mark) => mark.uri === uri.toString() && !mark.isDisplaced);
  }

  private set(marks: readonly Mark[]): void {
    this.state.set("examples", marks);
    const [pro, contra] = SIDES.map((side) => marks.filter(({ positive }) => positive === side.positive).length);
    this.view.description = `${pro} for, ${contra} against`;
    const hasBothSides = pro > 0 && contra > 0;
    this.view.message = hasBothSides ? undefined : "Mark at least one example for and one against.";
    void commands.executeCommand("setContext", "tracescope.hasExamples", marks.length > 0);
    void commands.executeCommand("setContext", "tracescope.hasBothSides", hasBothSides);
    this.changed.fire();
    this.underline();
  }

  private underline(): void {
    for (const editor of window.visibleTextEditors) {
      const marks = this.marksIn(editor.document.uri);
      SIDES.forEach((side, index) => {
        const ranges = marks.flatMap(({ positive, range }) =>
          positive === side.positive && range ? [toRange(range)] : [],
        );
        editor.setDecorations(this.underlines[index], ranges);
      });
    }
  }
}
