/** The probe files that a user adds to the lens in use. */
import { loadSetup } from "../../../analysis/setup";
import { listAddedProbes as list, removeAddedProbes, storeAddedProbe } from "../../../lenses/workspace";
import { readProbe } from "../../../probes/probe-file";
import type { AddProbe, FindFittingProbes, ListAddedProbes, RemoveProbes } from "../../../protocol/lenses";
import { InputError } from "../../../store/errors";
import type { RequestHandlerFn } from "../context";
import { summariseProbe } from "../../../analysis/presenting/probe-summary";

export const addProbe: RequestHandlerFn<typeof AddProbe> = async ({ lens }, { file, isTemporary }) => {
  const { options } = lens;
  const { workspaceFolder, extraProbes = [] } = options;
  const {
    name: lensName,
    probes,
    bind,
  } = await lens.downloading((host) =>
    loadSetup({ ...options, extraProbes: [...extraProbes.filter((other) => other !== file), file] }, host),
  );
  const { name } = probes.find(({ path }) => path === file) ?? bind(await readProbe(file));
  const isStored =
    !isTemporary && workspaceFolder !== undefined && (await storeAddedProbe(workspaceFolder, lensName, file));
  return { name, isStored };
};

export const listAddedProbes: RequestHandlerFn<typeof ListAddedProbes> = async ({ lens: { options, name } }) =>
  options.workspaceFolder === undefined ? [] : list(options.workspaceFolder, name);

export const removeProbes: RequestHandlerFn<typeof RemoveProbes> = async ({ lens: { options, name } }, { files }) => {
  if (options.workspaceFolder !== undefined) await removeAddedProbes(options.workspaceFolder, name, files);
};

export const findFittingProbes: RequestHandlerFn<typeof FindFittingProbes> = async ({ lens }, { files }) => {
  const { probes, bind } = await lens.downloading((host) => loadSetup(lens.options, host));
  const fitting = [];
  for (const file of files) {
    try {
      const probe = bind(await readProbe(file));
      if (!probes.some(({ name }) => name === probe.name)) fitting.push({ ...summariseProbe(probe), file });
    } catch (error) {
      // It is another lens's, or no probe at all.
      if (!(error instanceof InputError)) throw error;
    }
  }
  return fitting;
};
