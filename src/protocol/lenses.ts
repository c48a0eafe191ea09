/** What the workspace keeps of a lens: from the extension to the server. Files are named by path. */
import { RequestType } from "vscode-jsonrpc";
import type { LensParts } from "./probes";
import type { ProbeSummary } from "./reading";

/**
 * Refuses a probe that does not fit the lens in use, and otherwise adds it to the lens in `tracescope.json`. Where it
 * is not stored there, being temporary or outside the workspace, the extension has to send it with the settings.
 */
export const AddProbe = new RequestType<
  { file: string; isTemporary: boolean },
  { name: string; isStored: boolean },
  void
>("tracescope/addProbe");

/** Those that `tracescope.json` adds to the lens in use. The lens does not have to open for this. */
export const ListAddedProbes = new RequestType<object, string[], void>("tracescope/listAddedProbes");

export const RemoveProbes = new RequestType<{ files: readonly string[] }, void, void>("tracescope/removeProbes");

/** Those of some files that could be added to the lens in use. */
export const FindFittingProbes = new RequestType<
  { files: readonly string[] },
  (ProbeSummary & { file: string })[],
  void
>("tracescope/findFittingProbes");

/** The name of the workspace's lens that has these parts, or else a name that is free. */
export const NameLens = new RequestType<LensParts, { name: string; exists: boolean }, void>("tracescope/nameLens");

/** Whether `tracescope.json` now says something else of the lens in use than when that was opened. */
export const IsLensOutdated = new RequestType<object, boolean, void>("tracescope/isLensOutdated");
