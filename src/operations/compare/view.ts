import type { Comparison, HeatMap } from "../../protocol/report";
import type { Cell, ResultPage, Section } from "../../protocol/sections";
import { formatFigure, formatInterval } from "../../protocol/wording";
import { caveats, figureCell, group, paragraph, table } from "../shared/sections";

export function view(comparison: Comparison): ResultPage {
  const { sets, setup, maps } = comparison;
  return {
    title: "Comparison of probes",
    sections: [
      paragraph([sets.join(", "), setup].filter(Boolean).join(": "), "faint"),
      caveats(comparison),
      ...maps.map(viewMap),
    ],
  };
}

function viewMap(map: HeatMap): Section {
  const { title, description, rowTitle, columnTitle, rows, columns, cells } = map;
  const numbers = table(
    [...rows.keys()],
    [
      { title: `${rowTitle} ↓ ${columnTitle} →`, cell: (row) => rows[row] },
      ...columns.map((name, column) => ({ title: name, cell: (row: number) => viewCell(cells[row][column]) })),
    ],
    title,
  );
  return group(
    title,
    paragraph(description, "faint"),
    { kind: "charts", plots: [{ kind: "heat map", ...map }] },
    { ...numbers, only: "terminal" },
  );
}

function viewCell(cell: HeatMap["cells"][number][number]): Cell {
  if (!cell) return null;
  const { value, interval, chance } = cell;
  const ofChance = chance === undefined ? undefined : `null ${formatFigure(chance)}`;
  return { ...figureCell(value), detail: interval ? formatInterval(interval) : ofChance };
}
