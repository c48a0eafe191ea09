import { METHOD_NAMES, METHODS, type Sweep } from "../../src/protocol/report";
import { describeSize, formatEstimate } from "../../src/protocol/wording";
import { element } from "../element";
import { disclosure, type Editor, faint, section, table } from "../parts";
import { drawLayers } from "../result/plots/layers";

export function renderSweepSummary(sweep: Sweep): HTMLElement[] {
  const verdicts = METHODS.map((method) =>
    element("p", { class: "verdict" }, `${METHOD_NAMES[method]}: ${sweep.chosen[method].verdict}`),
  );
  return [...verdicts, faint(`${describeSize(sweep)}. ${sweep.setup}`)];
}

export function renderSweepSections(sweep: Sweep, editor?: Editor): HTMLElement[] {
  const { layers, chosen, controls } = sweep;
  const choices = table(METHODS, [
    { title: "Method", cell: (method) => METHOD_NAMES[method] },
    { title: "AUROC (95 % interval)", cell: (method) => formatEstimate(chosen[method]), style: "number" },
    { title: "Layer in each fold", cell: (method) => chosen[method].layersByFold.join(", ") },
    {
      title: "To train on",
      cell: (method) =>
        editor?.button(`Layer ${chosen[method].layer}…`, { kind: "train at layer", method }) ?? chosen[method].hook,
    },
  ]);
  const numbers = table(layers, [
    { title: "Hook", cell: ({ hook }) => hook },
    ...METHODS.map((method) => ({
      title: METHOD_NAMES[method],
      cell: (layer: Sweep["layers"][number]) => formatEstimate(layer[method]),
      style: "number" as const,
    })),
  ]);
  const described = table(Object.values(controls), [
    { title: "Control", cell: ({ title }) => title },
    { title: "AUROC (95 % interval)", cell: formatEstimate, style: "number" },
    { title: "What it is", cell: ({ description }) => description, style: "prose" },
  ]);
  return [
    section("AUROC by layer", drawLayers(sweep), disclosure("The numbers", false, numbers)),
    section("With the layer chosen inside the folds", choices),
    section("Controls", described),
  ];
}
