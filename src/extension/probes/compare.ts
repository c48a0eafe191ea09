import path from "node:path";
import { window } from "vscode";
import type { CompareInput } from "../../operations/compare/spec";
import type { FormField } from "../dialogs/form";
import { inert } from "../dialogs/messages";
import { pickMany } from "../dialogs/questions";
import { requireTrust } from "../dialogs/files";
import { lensSummary } from "../lenses/probes";
import type { Behaviour } from "../operations/behaviour";
import type { Services } from "../services";

const BROWSE = "";

export const comparing: Behaviour<CompareInput> = {
  start: async (services, found) => ({ probes: [...(await lensSummary(services)).probeFiles], ...found }),
  fields: (services) => ({ probes: createProbesField(services) }),
};

function createProbesField(services: Services): FormField<Partial<CompareInput>> {
  const getName = (file: string) => path.basename(file, ".probe.json");
  return {
    label: "Probes",
    show: ({ probes = [] }) => probes.map(getName).join(", ") || "none",
    async ask({ probes = [] }) {
      const files = new Set([...(await lensSummary(services)).probeFiles, ...probes]);
      const known = [...files].map((value) => ({ value, label: inert(getName(value)) }));
      const picked = await pickMany("Probes", [...known, { value: BROWSE, label: "$(folder-opened) Others…" }], probes);
      if (!picked?.includes(BROWSE)) return picked && { probes: picked };
      requireTrust();
      const opened = await window.showOpenDialog({
        title: "Probes",
        canSelectMany: true,
        filters: { Probes: ["json"] },
      });
      return { probes: [...picked.filter(Boolean), ...(opened ?? []).map(({ fsPath }) => fsPath)] };
    },
  };
}
