/**
 * "Find All References" shows its results in VS Code's References view. That view selects the reference in the file
 * that was asked from, and failing that the last one, which for a feature is the weakest.
 */
import { setTimeout } from "node:timers/promises";
import { extensions, Location, Position, type TextDocument } from "vscode";

/** The part of the view's public API that is used here. */
interface TreeInput {
  readonly title: string;
  readonly contextValue: string;
  readonly location: Location;
  with(location: Location): TreeInput;
  resolve(): unknown;
}

interface TreeApi {
  getInput(): TreeInput | undefined;
  setInput(input: TreeInput): void;
}

/** The view does not ask again if it cannot open that file. */
const MOST_WAIT_MS = 5000;

export class ReferencesTree {
  private readonly answered = new WeakSet<TreeInput>();
  private pending?: Location[];

  /**
   * If it is the view that asks at this place, has it ask again as if from the first reference's file. Resolves once it
   * has: an earlier answer to its first request would still select the last reference.
   */
  async selectFirst(document: TextDocument, position: Position, references: Location[]): Promise<void> {
    const view = extensions.getExtension<TreeApi>("vscode.references-view");
    const input = view?.isActive ? view.exports.getInput() : undefined;
    if (!view || !input || this.answered.has(input) || references.length === 0) return;
    const { title, contextValue, location } = input;
    if (location.uri.toString() !== document.uri.toString() || !location.range.contains(position)) return;
    if (references[0].uri.toString() === document.uri.toString()) return;
    const asked = new AbortController();
    const moved: TreeInput = {
      title,
      contextValue,
      // The view wants a word there, and a page starts with its title.
      location: new Location(references[0].uri, new Position(0, 0)),
      with: () => input.with(location),
      resolve: () => {
        this.pending = references;
        asked.abort();
        return input.resolve();
      },
    };
    this.answered.add(input).add(moved);
    view.exports.setInput(moved);
    await setTimeout(MOST_WAIT_MS, undefined, { signal: asked.signal }).catch(() => undefined);
  }

  /** The answer to the view's second request, so that the dataset is not searched twice. */
  takePending(): Location[] | undefined {
    const { pending } = this;
    this.pending = undefined;
    return pending;
  }
}
