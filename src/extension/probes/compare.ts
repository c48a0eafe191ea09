import path from "node:path";
import { window } from "vscode";
import { ListLenses } from "../../protocol/lsp";
import { CompareProbes } from "../../protocol/probes";
import { type FormField, fillIn } from "../dialogs/form";
import { inert } from "../dialogs/messages";
import { pickMany } from "../dialogs/questions";
import { filesInQuestion, settleLabels } from "../dialogs/trace-files";
import { requireTrust } from "../lenses/probe-files";
import { lensSummary } from "../lenses/probes";
import { showResult } from "../results/panel";
import type { Services } from "../services";
import {
  FILES,
  groupsField,
  layersField,
  METHOD,
  type ProbeFormInput,
  POOLING,
  buildRequest,
  ROLES_SCORED,
} from "./fields";

interface Comparing extends ProbeFormInput {
  readonly otherLenses: readonly string[];
  readonly probeFiles: readonly string[];
}

const BROWSE = "";

export async function compareProbes(services: Services, _clicked?: unknown, selection?: unknown): Promise<void> {
  const { server } = services;
  const files = await filesInQuestion(services, selection);
  const lens = await lensSummary(services);
  const form = {
    title: "Compare Probes",
    start: "Compare",
    fields: [
      probesField(lens.probeFiles),
      FILES,
      lensesField(services, lens.name),
      layersField("the lens's hook"),
      METHOD,
      POOLING,
      ROLES_SCORED,
      groupsField(services),
    ],
  };
  async function askAndCompare(first: Comparing): Promise<void> {
    const input = await fillIn<Comparing>(form, first);
    if (!input || !(await settleLabels(services, input.files))) return;
    const { otherLenses, probeFiles } = input;
    const kept = await server.client.sendRequest(CompareProbes, { ...buildRequest(input), otherLenses, probeFiles });
    showResult(services, kept, { changeOptions: () => askAndCompare(input) });
  }
  await askAndCompare({ files, otherLenses: [], probeFiles: lens.probeFiles });
}

function probesField(ofLens: readonly string[]): FormField<Comparing> {
  const getName = (file: string) => path.basename(file, ".probe.json");
  return {
    label: "Probes",
    show: ({ probeFiles }) => probeFiles.map(getName).join(", ") || "none",
    async ask({ probeFiles }) {
      const known = [...new Set([...ofLens, ...probeFiles])].map((value) => ({ value, label: inert(getName(value)) }));
      const picked = await pickMany(
        "Probes",
        [...known, { value: BROWSE, label: "$(folder-opened) Others…" }],
        probeFiles,
      );
      if (!picked?.includes(BROWSE)) return picked && { probeFiles: picked };
      requireTrust();
      const opened = await window.showOpenDialog({
        title: "Probes",
        canSelectMany: true,
        filters: { Probes: ["json"] },
      });
      return { probeFiles: [...picked.filter(Boolean), ...(opened ?? []).map(({ fsPath }) => fsPath)] };
    },
  };
}

function lensesField({ server }: Services, inUse: string): FormField<Comparing> {
  return {
    label: "Lenses",
    show: ({ otherLenses }) => [inUse, ...otherLenses].join(", "),
    async ask({ otherLenses }) {
      const choices = (await server.client.sendRequest(ListLenses, {}))
        .filter(({ name }) => name !== inUse)
        .map(({ name, detail }) => ({ value: name, label: inert(name), detail: inert(detail) }));
      const picked = await pickMany(inert(`Lenses Beside ${inUse}, of the Same Base Model`), choices, otherLenses);
      return picked && { otherLenses: picked };
    },
  };
}
