import { commands, Disposable, MarkdownString, StatusBarAlignment, ThemeColor, window } from "vscode";
import type { LensStatus } from "../../protocol/lsp";
import { inert } from "../dialogs/messages";
import type { Services } from "../services";
import type { Reading } from "./readings";

/** Shows lens, device, progress and the SAE's fit, from the moment that a trace is opened. */
export function registerStatusBar({ server, readings, sync }: Services): Disposable {
  const item = window.createStatusBarItem("tracescope.lens", StatusBarAlignment.Left);
  item.name = "Trace Scope";
  item.command = "tracescope.chooseLens";

  function update(): void {
    const { status } = server;
    const reading = readings.of(readings.current);
    const { lens, device } = status;
    const curve = reading?.summary?.curve;
    const progress = describeProgress(status, reading);
    const icon = reading?.failure ? "error" : progress ? "loading~spin" : "telescope";
    const parts = [
      lens?.shortModel ?? "Trace Scope",
      (lens?.server && `vLLM at ${lens.server.host}`) ??
        device?.name ??
        (reading?.summary?.isComplete && reading.tokens.length > 0 && "from the cache"),
      progress,
      reading?.summary?.fit?.short,
      // The bar cuts a long text without a sign of it, so the threshold is left to the tooltip.
      curve?.score && `${curve.title} ${curve.score}`,
    ];
    item.text = `$(${icon}) ${inert(parts.filter(Boolean).join(" · "))}`;
    item.tooltip = buildTooltip(status, reading);
    item.backgroundColor =
      reading?.failure || reading?.summary?.fit?.isPoor ? new ThemeColor("statusBarItem.warningBackground") : undefined;
    if (reading ?? lens ?? status.activity) item.show();
    else item.hide();
  }

  /** Menus show what applies to the document in front. */
  function updateMenus(): void {
    const active = window.activeTextEditor?.document;
    void commands.executeCommand("setContext", "tracescope.hasReading", readings.current !== undefined);
    void commands.executeCommand(
      "setContext",
      "tracescope.isReadOnCommand",
      active !== undefined && sync.isOnCommand(active),
    );
  }

  return Disposable.from(
    item,
    ...[server.onDidChangeStatus, readings.onDidChange, readings.onDidChangeCurrent].map((event) => event(update)),
    ...[window.onDidChangeActiveTextEditor, sync.onDidChange].map((event) => event(updateMenus)),
  );
}

function describeProgress({ activity }: LensStatus, reading?: Reading): string | undefined {
  if (activity) return activity;
  if (!reading?.summary || reading.summary.isComplete) return undefined;
  return `${Math.floor((100 * reading.tokens.length) / reading.summary.totalTokens)} %`;
}

function buildTooltip({ lens, device }: LensStatus, reading?: Reading): MarkdownString {
  const { summary, failure } = reading ?? {};
  const { legend, fit, curve } = summary ?? {};
  const entries = {
    Problem: failure,
    Score: curve?.verdict && `${curve.title}: ${curve.verdict}.`,
    Lens:
      lens &&
      `${lens.model} at ${lens.hook}${lens.features > 0 ? `, ${lens.features} features` : ""}. ${summary?.readerNote ?? ""}`,
    Source: lens?.server?.description,
    [lens?.server ? "SAE" : "Device"]: device && `${device.name}. ${device.reason} ${device.estimate ?? ""}`,
    Fit: fit && `Here ${fit.long}.`,
    Highlights:
      legend &&
      `The ${legend.measure}${legend.kind === "model" ? "" : ` of ${legend.title}`}, from ${legend.low} (${legend.kind === "probe" ? "blue" : "clear"}) ` +
        `to ${legend.high} (${legend.kind === "probe" ? "orange" : "purple"}).`,
  };
  const tooltip = new MarkdownString();
  for (const [name, text] of Object.entries(entries)) {
    if (text)
      tooltip
        .appendMarkdown(`**${name}** `)
        .appendMarkdown(text.replace(/[^\w ]|_/gu, (mark) => `&#${mark.codePointAt(0) ?? 0};`))
        .appendMarkdown("\n\n");
  }
  return tooltip.appendMarkdown("Click to choose a lens.");
}
