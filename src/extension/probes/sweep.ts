import { SweepLayers, type SweptLens } from "../../protocol/probes";
import { fillIn } from "../dialogs/form";
import { filesInQuestion, settleLabels } from "../dialogs/trace-files";
import { adoptLens } from "../lenses/add";
import { showResult } from "../results/panel";
import type { Services } from "../services";
import { FILES, groupsField, layersField, type ProbeFormInput, POOLING, buildRequest, ROLES_SCORED } from "./fields";
import { train } from "./train";

export async function sweepLayers(services: Services, _clicked?: unknown, selection?: unknown): Promise<void> {
  await askAndSweep(services, { files: await filesInQuestion(services, selection) });
}

async function askAndSweep(services: Services, first: ProbeFormInput): Promise<void> {
  const fields = [FILES, layersField("a dozen, evenly spaced"), POOLING, ROLES_SCORED, groupsField(services)];
  const input = await fillIn<ProbeFormInput>({ title: "Sweep the Layers", start: "Sweep", fields }, first);
  if (!input) return;
  if (input.files.length === 0) throw new Error("Choose at least one trace file to sweep on.");
  if (!(await settleLabels(services, input.files))) return;
  const { lens } = services.choices.settings;
  const { lenses, ...kept } = await services.server.client.sendRequest(SweepLayers, buildRequest(input));
  showResult(services, kept, {
    changeOptions: () => askAndSweep(services, input),
    trainAtLayer: (method) => trainAtLayer(services, { swept: lens, wanted: lenses[method] }, { ...input, method }),
  });
}

/** `swept` names the lens that was in use for the sweep. */
export async function trainAtLayer(
  services: Services,
  { swept, wanted }: { swept: string | undefined; wanted: SweptLens },
  input: ProbeFormInput,
): Promise<void> {
  const isInUse = swept === services.choices.settings.lens && services.server.status.lens?.hook === wanted.hook;
  const { sweptLayers, ...parts } = wanted;
  if (isInUse || (await adoptLens(services, parts))) await train(services, { ...input, sweptLayers });
}
