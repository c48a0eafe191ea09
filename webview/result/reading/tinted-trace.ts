import type { Legend } from "../../../src/protocol/reading";
import type { SharedReading } from "../../../src/protocol/shared-reading";
import { getTint, listSwatchLevels } from "../../../src/protocol/tints";
import { element } from "../../element";
import { disclosure } from "../../parts";

/** A trace's turns under their headings, tinted as in the editor, below a legend that also chooses the tint. */
export class TintedTrace {
  readonly element: HTMLElement;
  private readonly positions = new Map<EventTarget | null, readonly number[]>();
  private readonly byPosition = new Map<number | undefined, HTMLElement>();
  private readonly scale = element("span", { class: "scale" });
  private marked?: HTMLElement;
  readonly pieces: HTMLElement[] = [];

  constructor({ passages, tints }: SharedReading) {
    const turns = passages.map(({ heading, isAside, pieces }) => {
      const text = element("p", { class: "passage" });
      for (const piece of pieces) this.addPiece(text.appendChild(element("span", {}, piece.text)), piece.positions);
      return isAside ? disclosure(heading, false, text) : element("div", {}, element("h3", {}, heading), text);
    });
    const titles = tints.map(({ legend }) => element("option", {}, legend.title));
    const choice = element("select", { "aria-label": "Highlight" }, ...titles) as HTMLSelectElement;
    choice.addEventListener("change", () => this.tint(tints[choice.selectedIndex]));
    const legend = element("p", { class: "legend faint" }, tints.length > 1 ? choice : choice.value, this.scale);
    this.element = element("div", { class: "trace" }, legend, ...turns);
    if (tints.length > 0) this.tint(tints[0]);
  }

  findPiece(position: number | undefined): HTMLElement | undefined {
    return this.byPosition.get(position);
  }

  findPosition(piece: EventTarget | null): number | undefined {
    return this.positions.get(piece)?.at(0);
  }

  mark(position: number | undefined): void {
    this.marked?.classList.remove("marked");
    (this.marked = this.findPiece(position))?.classList.add("marked");
  }

  private addPiece(piece: HTMLElement, positions: readonly number[]): void {
    this.pieces.push(piece);
    this.positions.set(piece, positions);
    for (const position of positions) this.byPosition.set(position, piece);
  }

  /** Where tokens share a character, it gets the strongest one's tint. */
  private tint({ legend, levels }: SharedReading["tints"][number]): void {
    for (const piece of this.pieces) {
      const own = this.positions.get(piece)?.flatMap((position) => levels[position] ?? []);
      paint(piece, legend, own?.sort((a, b) => Math.abs(b) - Math.abs(a)).at(0));
    }
    const swatches = listSwatchLevels(legend).map((level) =>
      paint(element("span", { class: "swatch" }), legend, level),
    );
    this.scale.replaceChildren(`${legend.low} `, ...swatches, ` ${legend.high} · ${legend.measure}`);
  }
}

function paint(piece: HTMLElement, { kind }: Legend, level: number | undefined): HTMLElement {
  const tint = level === undefined || (level === 0 && kind !== "probe") ? undefined : getTint(kind, level);
  piece.style.backgroundColor = tint ? `light-dark(${tint.light.backgroundColor}, ${tint.dark.backgroundColor})` : "";
  return piece;
}
