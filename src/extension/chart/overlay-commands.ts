import { window } from "vscode";
import type { LensReference } from "../../protocol/explain";
import { ListLenses } from "../../protocol/lsp";
import { type Action, offer } from "../dialogs/actions";
import { inert } from "../dialogs/messages";
import { askForProbeFile } from "../dialogs/files";
import type { Services } from "../services";

export async function rescoreWithoutSpan({ readings, overlays, chart }: Services): Promise<void> {
  const editor = window.activeTextEditor;
  if (!editor || editor.document !== readings.current || editor.selection.isEmpty)
    throw new Error("Select some text in a trace first.");
  await overlays.rescoreWithout(editor.selection);
  chart.show();
}

export function chooseSecondLens({ server, overlays, chart }: Services): Promise<void> {
  const use = (lens: LensReference) => {
    overlays.compareWith(lens);
    chart.show();
  };
  const byProbe: Action = {
    label: "$(file) The lens of a probe file…",
    detail: "The model, adapters and hook that the file names, with that probe",
    run: async () => {
      const probeFile = await askForProbeFile("Chart a Probe of Another Lens");
      if (probeFile) use({ probeFile });
    },
  };
  const actions = server.client.sendRequest(ListLenses, {}).then((lenses): Action[] => [
    byProbe,
    ...lenses
      .filter(({ name }) => name !== server.status.lens?.name)
      .map(({ name, title, detail }) => ({
        label: inert(name),
        description: title,
        detail: inert(detail),
        run: () => use({ name }),
      })),
  ]);
  return offer(
    "Add a Second Lens to the Chart",
    "It needs a probe of its own, unless only its adapters differ",
    actions,
  );
}
