import { CodeLens, type Disposable, languages, Range } from "vscode";

/** The link above a probe's file. */
export function registerReportLens(): Disposable {
  return languages.registerCodeLensProvider(
    { scheme: "file", pattern: "**/*.probe.json" },
    {
      provideCodeLenses: ({ uri }) => [
        new CodeLens(new Range(0, 0, 0, 0), {
          title: "$(graph)\u00A0Show the report",
          command: "tracescope.startOperation",
          arguments: ["probeReport", { given: { probe: uri.fsPath }, skipsForm: true }],
        }),
      ],
    },
  );
}
