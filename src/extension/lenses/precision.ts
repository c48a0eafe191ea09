/** The switch between `exact` and `fast` in the status bar, and the offer of `fast` for a long job. */
import { ConfigurationTarget, Disposable, StatusBarAlignment, window, workspace } from "vscode";
import { ReadingIsSlow } from "../../protocol/lsp";
import { tell } from "../dialogs/messages";
import type { Services } from "../services";

const FAST = "quicker, with activations within a few percent of exact ones";
const WAS_OFFERED = "wasFastOffered";

export function switchPrecision({ choices }: Services): Thenable<void> {
  return setPrecision(choices.settings.precision === "fast" ? "exact" : "fast");
}

function setPrecision(precision: string): Thenable<void> {
  return workspace.getConfiguration("tracescope").update("precision", precision, ConfigurationTarget.Global);
}

export function registerPrecision({ server, choices, state }: Services): Disposable {
  const item = window.createStatusBarItem("tracescope.precision", StatusBarAlignment.Left);
  item.name = "Trace Scope Precision";
  item.command = "tracescope.switchPrecision";

  /** A server or a dump has a precision of its own, and so there is nothing to switch. */
  function update(): void {
    const { precision, device } = server.status;
    if (precision !== "exact" && precision !== "fast") return item.hide();
    if (precision === "fast") {
      item.text = "$(zap) fast";
      item.tooltip = `Fast precision: ${FAST}. Click for exact.`;
    } else if (choices.settings.precision === "fast") {
      item.text = "$(warning) exact";
      const reason = device?.reason ?? "Fast precision did not pass its self-check, so this is exact.";
      item.tooltip = `${reason} Click to stop asking for fast.`;
    } else {
      item.text = "$(verified) exact";
      item.tooltip = `Exact precision. Click for fast: ${FAST}.`;
    }
    item.show();
  }

  function offerFast(): void {
    if (choices.settings.precision === "fast" || state.get<boolean>(WAS_OFFERED)) return;
    state.set(WAS_OFFERED, true);
    tell(`This will take minutes. Fast precision is ${FAST}. You can switch back in the status bar.`, {
      "Start Again in Fast": () => setPrecision("fast"),
      "Keep Exact": () => undefined,
    });
  }

  return Disposable.from(
    item,
    server.onDidChangeStatus(update),
    server.client.onNotification(ReadingIsSlow, offerFast),
  );
}
