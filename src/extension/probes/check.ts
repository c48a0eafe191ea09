import { CheckProbe } from "../../protocol/probes";
import { offer } from "../dialogs/actions";
import { fillIn } from "../dialogs/form";
import { inert } from "../dialogs/messages";
import { fileName, filesInQuestion, settleLabels } from "../dialogs/trace-files";
import { addProbe } from "../lenses/probe-files";
import { lensSummary, probeAction } from "../lenses/probes";
import { showResult } from "../results/panel";
import type { Services } from "../services";
import { FILES, groupsField, type ProbeFormInput } from "./fields";

export async function checkProbe(services: Services, _clicked?: unknown, selection?: unknown): Promise<void> {
  const files = await filesInQuestion(services, selection);
  if (files.length === 0) return;
  const run = (probe?: string) => probe !== undefined && check(services, probe, { files });
  const { probes } = await lensSummary(services);
  const isInView = (name: string) => Number(name === services.choices.view.probe);
  const actions = probes
    .toSorted((first, second) => isInView(second.name) - isInView(first.name))
    .map((probe) => probeAction(probe, run));
  actions.push({ label: "$(add) A probe file…", run: async () => run(await addProbe(services)) });
  await offer(inert(`Check a Probe on ${files.map(fileName).join(", ")}`), "Which probe", actions);
}

async function check(services: Services, probe: string, input: ProbeFormInput): Promise<void> {
  const { files, groupField } = input;
  if (files.length === 0) throw new Error("Choose at least one trace file to check the probe on.");
  if (!(await settleLabels(services, files))) return;
  const kept = await services.server.client.sendRequest(CheckProbe, { files, groupField, probe });
  const form = { title: inert(`Check ${probe}`), start: "Check", fields: [FILES, groupsField(services)] };
  async function changeOptions(): Promise<void> {
    const changed = await fillIn(form, input);
    if (changed) await check(services, probe, changed);
  }
  showResult(services, kept, { probe, changeOptions });
}
