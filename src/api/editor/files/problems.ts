import { type Diagnostic, DiagnosticSeverity } from "vscode-languageserver-types";
import { URI } from "vscode-uri";
import type { Problem } from "../../../traces/index/batch";
import type { Client } from "../client";

const SEVERITIES = { error: DiagnosticSeverity.Error, warning: DiagnosticSeverity.Warning };
const END_OF_LINE = 2 ** 31 - 1;

/** Keeps the Problems view up to date with those of one file or folder. */
export class ProblemsView {
  private shown = new Map<string, Diagnostic[]>();

  constructor(private readonly client: Client) {}

  show(problems: readonly Problem[]): void {
    const byFile = new Map<string, Diagnostic[]>();
    for (const { file, line = 0, severity, message } of problems) {
      const range = { start: { line, character: 0 }, end: { line, character: END_OF_LINE } };
      const diagnostics = byFile.get(file) ?? [];
      diagnostics.push({ range, message, severity: SEVERITIES[severity], source: "Trace Scope" });
      byFile.set(file, diagnostics);
    }
    for (const file of new Set([...this.shown.keys(), ...byFile.keys()]))
      this.client.showDiagnostics(URI.file(file).toString(), byFile.get(file) ?? []);
    this.shown = byFile;
  }
}
