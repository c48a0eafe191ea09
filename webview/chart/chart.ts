import {
  axisBottom,
  type D3ZoomEvent,
  format,
  pointer,
  scaleLinear,
  select,
  zoom,
  zoomIdentity,
  type ZoomTransform,
} from "d3";
import { type ChartData, type Frame, label, shaded, stroked } from "./frame";
import { drawLandmarks } from "./landmarks";
import { drawLegend } from "./legend";
import { drawPanels } from "./panels";
import { readTheme } from "./theme";

export interface ChartListener {
  readonly onPoint: (position: number | undefined) => void;
  readonly onSelect: (position: number) => void;
}

const MARGIN = { left: 58, right: 12, top: 59, bottom: 38 };
const FEWEST_TOKENS_SHOWN = 12;

/** The SVG, with its zoom and its cursor. */
export class Chart {
  private static count = 0;
  /** A page may hold several charts. */
  private readonly clipId = `plot-${Chart.count++}`;
  private readonly svg;
  private readonly zoom = zoom<SVGSVGElement, unknown>();
  private transform: ZoomTransform = zoomIdentity;
  private data?: ChartData;
  private frame?: Frame;
  private cursor?: number;
  private pointed?: number;
  private isScheduled = false;

  constructor(
    private readonly container: HTMLElement,
    private readonly listener: ChartListener,
  ) {
    this.svg = select(container).append("svg").attr("tabindex", 0).attr("role", "application");
    this.svg.attr(
      "aria-label",
      "Accumulation chart. Arrow keys move through the tokens, plus and minus zoom, and 0 shows all.",
    );
    this.zoom.on("zoom", ({ transform }: D3ZoomEvent<SVGSVGElement, unknown>) => {
      this.transform = transform;
      this.redraw();
    });
    this.svg
      .call(this.zoom)
      .on("pointermove", (event: PointerEvent) => this.point(this.positionAt(event)))
      .on("pointerleave", () => this.point(undefined))
      .on("click", (event: MouseEvent) => this.select(this.positionAt(event)))
      .on("keydown", (event: KeyboardEvent) => this.press(event));
    new ResizeObserver(() => this.redraw()).observe(container);
  }

  show(data: ChartData): void {
    this.data = data;
    this.redraw();
  }

  /** Moves the cursor, and pans a zoomed chart to keep it in view. */
  setCursor(position: number | undefined): void {
    const hasMoved = position !== this.cursor;
    this.cursor = position;
    if (!this.frame) return;
    const x = this.frame.x(position ?? NaN);
    if (hasMoved && (x < this.frame.left || x > this.frame.right))
      this.zoom.translateTo(this.svg, this.transform.invertX(x), 0);
    this.drawCursors();
  }

  resetZoom(): void {
    this.zoom.transform(this.svg, zoomIdentity);
  }

  /** The picture as it is on screen, without the cursors. */
  toSvg(): string {
    const copy = this.svg.clone(true).remove().attr("tabindex", null).attr("role", null).attr("aria-label", null);
    copy.select(".cursors").remove();
    return new XMLSerializer().serializeToString(copy.node() ?? new Text());
  }

  /** However often it is asked, it draws once a frame. */
  redraw(): void {
    if (this.isScheduled) return;
    this.isScheduled = true;
    requestAnimationFrame(() => {
      this.isScheduled = false;
      if (this.data && this.container.clientWidth > 0) this.draw(this.data);
    });
  }

  private draw(data: ChartData): void {
    const { clientWidth: width, clientHeight: height } = this.container;
    const { totalTokens, curve } = data.summary;
    const theme = readTheme();
    this.svg
      .attr("width", width)
      .attr("height", height)
      .attr("font-family", theme.font)
      .attr("font-size", 11)
      .attr("color", theme.faint);
    this.svg.selectChildren().remove();
    const root = this.svg.append("g");
    shaded(root, [0, width], [0, height], theme.background, 1);

    const [left, right] = [MARGIN.left, width - MARGIN.right];
    const verdict = curve ? `${curve.title}: ${curve.verdict ?? "reading…"}` : "Features";
    label(root, verdict, 4, 14, theme.text).attr("font-size", 13).attr("font-weight", 600);
    label(root, data.title, 4, 30, theme.faint);
    const legendHeight = drawLegend(root.append("g").attr("transform", "translate(4,37)"), data, theme, width - 8);
    const [top, bottom] = [MARGIN.top + legendHeight, height - MARGIN.bottom];

    const box: [[number, number], [number, number]] = [
      [left, 0],
      [right, 0],
    ];
    this.zoom
      .extent(box)
      .translateExtent(box)
      .scaleExtent([1, Math.max(1, totalTokens / FEWEST_TOKENS_SHOWN)]);
    const x = this.transform.rescaleX(scaleLinear([-0.5, totalTokens - 0.5], [left, right]));
    const frame = (this.frame = { ...data, theme, x, left, right, top, bottom });

    const axes = root.append("g");
    const ticks = axisBottom(x)
      .tickValues(x.ticks(width / 90).filter(Number.isInteger))
      .tickFormat(format(",d"))
      .tickSizeOuter(0);
    axes
      .append("g")
      .attr("class", "positions")
      .attr("transform", `translate(0,${bottom})`)
      .call(ticks)
      .attr("font-size", null)
      .attr("font-family", null);
    label(axes, "token position", (left + right) / 2, height - 6, theme.text).attr("text-anchor", "middle");
    root
      .append("clipPath")
      .attr("id", this.clipId)
      .append("rect")
      .attr("x", left)
      .attr("width", right - left)
      .attr("height", height);
    const plot = root.append("g").attr("clip-path", `url(#${this.clipId})`);
    drawLandmarks(plot.append("g"), frame);
    const needed = drawPanels(plot, axes, frame);
    // Where the window is too low, the page scrolls. A change of height draws the chart again.
    this.container.style.minHeight = `${top + needed + MARGIN.bottom}px`;
    plot.append("g").attr("class", "cursors");
    this.drawCursors();
  }

  private drawCursors(): void {
    if (!this.frame) return;
    const { x, top, bottom, theme } = this.frame;
    const group = this.svg.select<SVGGElement>(".cursors");
    group.selectChildren().remove();
    if (this.cursor !== undefined) stroked(group, `M${x(this.cursor)},${top}V${bottom}`, { colour: theme.focus }, 1.5);
    if (this.pointed !== undefined) stroked(group, `M${x(this.pointed)},${top}V${bottom}`, { colour: theme.faint });
  }

  private positionAt(event: MouseEvent): number | undefined {
    if (!this.frame) return undefined;
    const { x, left, right, top, bottom, tokens } = this.frame;
    const [across, down] = pointer(event, this.svg.node());
    const position = Math.round(x.invert(across));
    const isInside = across >= left && across <= right && down >= top && down <= bottom;
    return isInside && position < tokens.length ? Math.max(0, position) : undefined;
  }

  private point(position: number | undefined): void {
    if (position === this.pointed) return;
    this.pointed = position;
    this.drawCursors();
    this.listener.onPoint(position);
  }

  private select(position: number | undefined): void {
    if (position === undefined) return;
    this.setCursor(position);
    this.listener.onSelect(position);
  }

  private press(event: KeyboardEvent): void {
    if (!this.frame || event.ctrlKey || event.metaKey || event.altKey) return;
    const { tokens, x } = this.frame;
    const stride = event.shiftKey ? 16 : 1;
    const moveTo = (position: number) => this.select(Math.max(0, Math.min(tokens.length - 1, position)));
    const zoomBy = (factor: number) => this.zoom.scaleBy(this.svg, factor, [x(this.cursor ?? tokens.length / 2), 0]);
    const actions: Partial<Record<string, () => void>> = {
      ArrowLeft: () => moveTo((this.cursor ?? tokens.length) - stride),
      ArrowRight: () => moveTo((this.cursor ?? -1) + stride),
      Home: () => moveTo(0),
      End: () => moveTo(Infinity),
      "+": () => zoomBy(1.5),
      "=": () => zoomBy(1.5),
      "-": () => zoomBy(1 / 1.5),
      0: () => this.resetZoom(),
    };
    if (actions[event.key]) event.preventDefault();
    actions[event.key]?.();
  }
}
