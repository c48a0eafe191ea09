import {
  type Disposable,
  Hover,
  languages,
  MarkdownString,
  type TextDocument,
  ThemeColor,
  Uri,
  ViewColumn,
  window,
  workspace,
} from "vscode";
import { GetSeenText, type SeenText } from "../../protocol/lsp";
import type { Server } from "../client/server";
import { toRange } from "../ranges";

const SCHEME = "tracescope-seen";

/** "What the model saw": the rendered text, with its tokens in alternating stripes. Each is a snapshot. */
export class SeenTexts {
  private readonly texts = new Map<string, SeenText>();
  private opened = 0;
  private readonly stripes = ["rgba(50, 140, 255, 0.2)", "rgba(128, 128, 128, 0.06)"].map((backgroundColor) =>
    window.createTextEditorDecorationType({ backgroundColor, borderRadius: "3px" }),
  );
  private readonly unscored = window.createTextEditorDecorationType({
    color: new ThemeColor("descriptionForeground"),
    fontStyle: "italic",
  });

  constructor(
    private readonly server: Server,
    subscriptions: Disposable[],
  ) {
    subscriptions.push(
      ...this.stripes,
      this.unscored,
      workspace.registerTextDocumentContentProvider(SCHEME, {
        provideTextDocumentContent: (uri) =>
          this.texts.get(uri.toString())?.text ?? 'Run "Show What the Model Saw" again.',
      }),
      languages.registerHoverProvider(
        { scheme: SCHEME },
        {
          provideHover: ({ uri }, position) => {
            const lines = (this.texts.get(uri.toString())?.tokens ?? []).flatMap(
              ({ id, range, role, isScored }, index) =>
                toRange(range).contains(position) && !toRange(range).end.isEqual(position)
                  ? [`Token ${index} · id ${id} · ${role ?? "template"} · ${isScored ? "scored" : "not scored"}`]
                  : [],
            );
            return lines.length > 0 ? new Hover(new MarkdownString(lines.join("\n\n"))) : undefined;
          },
        },
      ),
      window.onDidChangeVisibleTextEditors(() => this.decorate()),
      workspace.onDidCloseTextDocument(({ uri }) => this.texts.delete(uri.toString())),
    );
  }

  async show(document: TextDocument): Promise<void> {
    const seen = await this.server.client.sendRequest(GetSeenText, { uri: document.uri.toString() });
    const path = `/Trace Scope/What the model saw · ${seen.tokens.length} tokens`;
    const uri = Uri.from({ scheme: SCHEME, path, query: String(this.opened++) });
    this.texts.set(uri.toString(), seen);
    await window.showTextDocument(uri, { viewColumn: ViewColumn.Beside, preview: true });
  }

  private decorate(): void {
    for (const editor of window.visibleTextEditors) {
      const tokens = this.texts.get(editor.document.uri.toString())?.tokens;
      if (!tokens) continue;
      const selectRanges = (which: (index: number) => boolean) =>
        tokens.filter((_, index) => which(index)).map(({ range }) => toRange(range));
      this.stripes.forEach((stripe, parity) =>
        editor.setDecorations(
          stripe,
          selectRanges((index) => index % 2 === parity),
        ),
      );
      editor.setDecorations(
        this.unscored,
        selectRanges((index) => !tokens[index].isScored),
      );
    }
  }
}
