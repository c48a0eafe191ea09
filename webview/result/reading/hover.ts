import { marked } from "marked";
import { element } from "../../element";

const GAP = 6;

/** Shows the Markdown of the editor's hover beside a piece of text. */
export class Hover {
  readonly element = element("div", { class: "hover", role: "tooltip", hidden: "" });
  private unpacked?: Promise<string[]>;
  private wanted?: HTMLElement;

  constructor(
    private readonly packed: string,
    private readonly pieces: readonly HTMLElement[],
  ) {
    document.addEventListener("keydown", ({ key }) => key === "Escape" && void this.show(undefined));
  }

  async show(piece: HTMLElement | undefined): Promise<void> {
    this.wanted = piece;
    const hovers = piece && (await (this.unpacked ??= unpack(this.packed)));
    if (piece !== this.wanted) return;
    this.element.hidden = !piece;
    if (!piece || !hovers) return;
    // The Markdown escapes all of users' text, and the page's policy would let no markup run or load anyway.
    this.element.innerHTML = marked.parse(hovers[this.pieces.indexOf(piece)], { async: false });
    this.place(piece.getClientRects()[0], piece.parentElement?.getBoundingClientRect());
  }

  /** Below the piece, or above it where there is more room, and clear of the chart. */
  private place({ left, top, bottom }: DOMRect, column: DOMRect | undefined): void {
    const { style, offsetWidth, offsetHeight } = this.element;
    const { clientWidth, clientHeight } = document.documentElement;
    const isBelow = bottom + GAP + offsetHeight <= clientHeight || top < clientHeight - bottom;
    style.left = `${scrollX + Math.max(0, Math.min(left, (column?.right ?? clientWidth) - offsetWidth))}px`;
    style.top = `${scrollY + (isBelow ? bottom + GAP : top - GAP - offsetHeight)}px`;
  }
}

function unpack(packed: string): Promise<string[]> {
  const bytes = new Blob([Uint8Array.from(atob(packed), (byte) => byte.charCodeAt(0))]);
  return new Response(bytes.stream().pipeThrough(new DecompressionStream("gzip"))).json() as Promise<string[]>;
}
