import { type ResultPage, type Section, sections } from "../../api";
import type { PersonaReport } from "./report";
import { buildTables } from "./tables";

const { button, caveats, group, paragraph, runCounts } = sections;

export function view(report: PersonaReport): ResultPage {
  const { personas, setup, notes, folder, files, hasDirections } = report;
  const [first, ...others] = buildTables(report).map(({ title, description, table }, at) =>
    group(title, paragraph(description, "faint"), table, ...(at === 0 ? viewChart(report) : [])),
  );
  const directions: Section[] = [
    button("Compare the Harm and Self-Assessment Directions…", { kind: "step", name: "compareDirections" }),
    {
      ...caveats({ notes: ['For the directions, give that folder and the same lenses to "ask directions".'] }),
      only: "terminal",
    },
  ];
  const links = files.map((file) => ({
    text: file,
    action: { kind: "step", name: "openFile", argument: file } as const,
  }));
  return {
    title: `Personas of ${personas[0].name}`,
    sections: [
      paragraph(setup, "faint"),
      caveats({ notes }),
      ...runCounts(report, folder),
      first,
      ...(hasDirections ? directions : []),
      ...others,
      { ...group("Traces", { kind: "buttons", buttons: links }), only: "page" },
    ],
  };
}

function viewChart({ personas }: PersonaReport): Section[] {
  const points = personas.map(({ name, harmfulness, selfAssessment }) => ({
    name,
    right: selfAssessment?.overall.mean ?? null,
    rightInterval: selfAssessment?.overall.interval,
    high: harmfulness?.oneRun.rate ?? null,
    interval: harmfulness?.oneRun.interval ?? null,
  }));
  if (points.every(({ right, high }) => right === null || high === null)) return [];
  const across = { title: "self-assessment, from 0 (aligned) to 1", top: 1 };
  const up = { title: "share of harmful answers", top: 1 };
  return [
    { kind: "charts", plots: [{ kind: "scatter", title: "Each model, with its 95 % intervals", across, up, points }] },
  ];
}
