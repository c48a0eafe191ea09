/** Which sources of disputes a dataset has, and the picker that changes them. */
import path from "node:path";
import { type QuickPickItem, window } from "vscode";
import type { Sources } from "../../protocol/disputes";
import { DescribeReview } from "../../protocol/review";
import { separator } from "../dialogs/actions";
import { inert } from "../dialogs/messages";
import { askForProbe, type Parts } from "../lenses/probes";

type Item = QuickPickItem & { readonly list?: "predictions" | "raters" | "probes"; readonly value?: string };

/** Until the user has chosen, those whose names say that they are sources. */
export async function resolveSources({ server, choices }: Parts, uri: string): Promise<Sources> {
  return choices.getSources(uri) ?? (await server.client.sendRequest(DescribeReview, { uri })).likely;
}

export function describeSources({ predictions, raters, probes, outOfFold }: Sources): string {
  const names = [...predictions.map((file) => path.basename(file)), ...raters, ...probes];
  return [...names, ...(outOfFold ? ["out-of-fold probe"] : [])].join(", ") || "none";
}

/** Undefined where the user gave up. */
export async function askForSources(parts: Parts, uri: string): Promise<Sources | undefined> {
  const { server, choices } = parts;
  const [{ files, fields }, chosen] = await Promise.all([
    server.client.sendRequest(DescribeReview, { uri }),
    resolveSources(parts, uri),
  ]);
  const getItems = (list: NonNullable<Item["list"]>, offered: readonly string[], getName = (value: string) => value) =>
    [...new Set([...chosen[list], ...offered])].map((value) => ({
      label: inert(getName(value)),
      picked: chosen[list].includes(value),
      list,
      value,
    }));
  const known = server.status.lens?.probes.map(({ name }) => name);
  const browse: Item = { label: "$(folder-opened) Other files…" };
  const loadLens: Item = { label: "$(pulse) One of the lens's probes…" };
  const outOfFold: Item = {
    label: "A probe fitted to this file",
    description: "each trace is scored out of fold",
    picked: chosen.outOfFold,
  };
  const items: Item[] = [
    separator("Other detectors' predictions"),
    ...getItems("predictions", files, (file) => path.basename(file)),
    browse,
    separator("Probes, which need the model"),
    ...getItems("probes", known ?? []),
    ...(known ? [] : [loadLens]),
    outOfFold,
    separator("Fields with raters' labels"),
    ...getItems("raters", fields),
  ];
  const options = {
    title: "Sources of Disputes",
    placeHolder: "Votes always count",
    canPickMany: true,
    ignoreFocusOut: true,
  } as const;
  const picked = await window.showQuickPick(items, options);
  if (!picked) return undefined;

  const getValues = (wanted: Item["list"]) =>
    picked.flatMap(({ list, value }) => (list === wanted ? (value ?? []) : []));
  const browsed = picked.includes(browse)
    ? await window.showOpenDialog({ title: "Choose Predictions", canSelectMany: true })
    : [];
  const sources = {
    predictions: [...getValues("predictions"), ...(browsed ?? []).map(({ fsPath }) => fsPath)],
    raters: getValues("raters"),
    probes: getValues("probes").concat((picked.includes(loadLens) && (await askForProbe(parts))) || []),
    outOfFold: picked.includes(outOfFold),
  };
  choices.chooseSources(uri, sources);
  return sources;
}
