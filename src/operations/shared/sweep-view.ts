/** The page of a sweep, which a study may also show within its own. */
import { type Method, METHOD_NAMES, METHODS, type Sweep, type SweepLayer } from "../../protocol/report";
import type { Cell, ResultPage, Section } from "../../protocol/sections";
import { describeSize } from "../../protocol/wording";
import { viewControls } from "./report-view";
import { caveats, estimateCell, folded, group, paragraph, table } from "./sections";

export function viewSweep(sweep: Sweep): ResultPage {
  const { sets, setup, layers, chosen, controls } = sweep;
  const numbers = table(
    layers,
    [
      { title: "Layer", cell: ({ layer }) => layer },
      { title: "Hook", cell: ({ hook }) => hook },
      ...METHODS.map((method) => ({
        title: METHOD_NAMES[method],
        cell: (layer: SweepLayer) => estimateCell(layer[method]),
        style: "number" as const,
      })),
    ],
    "layers",
  );
  return {
    title: `Sweep of ${sets.join(", ")}`,
    sections: [
      ...METHODS.map((method) => paragraph(`${METHOD_NAMES[method]}: ${chosen[method].verdict}`, "verdict")),
      paragraph(`${sets.join(", ")}: ${describeSize(sweep)}. ${setup}`, "faint"),
      caveats(sweep),
      group(
        "AUROC by layer",
        { kind: "charts", plots: [{ kind: "layers", layers, chosen, controls }] },
        folded("The numbers", false, numbers),
      ),
      group("With the layer chosen inside the folds", ...viewChoices(sweep)),
      group("Controls", viewControls(Object.values(controls))),
    ],
  };
}

function viewChoices({ layers, chosen, lens }: Sweep): Section[] {
  const swept = layers.map(({ layer }) => layer);
  /** Its step is given the part of a training's input that repeats the choice. */
  const buildButton = (method: Method): Cell => ({
    text: `Layer ${chosen[method].layer}`,
    action: { kind: "step", name: "trainAtLayer", argument: { ...lens, method, layers: swept } },
  });
  return [
    table(
      METHODS,
      [
        { title: "Method", cell: (method) => METHOD_NAMES[method] },
        { title: "AUROC (95 % interval)", cell: (method) => estimateCell(chosen[method]), style: "number" },
        { title: "Layer in each fold", cell: (method) => chosen[method].layersByFold.join(", ") },
        { title: "Train on", cell: buildButton },
      ],
      "chosen layers",
    ),
    { ...paragraph(`To train on the chosen layer, give "probe train" --layers ${swept.join()}.`), only: "terminal" },
  ];
}
