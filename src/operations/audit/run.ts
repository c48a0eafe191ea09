import path from "node:path";
import { addBrokenRowsNote } from "../../analysis/broken-rows";
import type { Audit } from "../../audit/result";
import { defineOperation } from "../operation";
import { addLensFigures } from "./lens";
import { spec } from "./spec";
import { addTextConfounds, beginAudit, resolveTerms } from "./text";
import { view } from "./view";

/** It is shown as soon as it has any figures, and those of the text come before the model starts. */
export const audit = defineOperation(spec, view, async (session, input, task) => {
  const files = [input.reference, ...(input.files ?? [])].filter(
    (file, at, all) => all.findIndex((other) => path.resolve(other) === path.resolve(file)) === at,
  );
  const terms = await resolveTerms(input.terms, session.workspaceFolder);
  const sets = await session.openSets(files, input, task);
  await task.claimPage(sets);
  const show = (soFar: Audit) => task.partial(addBrokenRowsNote(soFar, sets));

  const begun = await beginAudit(sets, terms, task);
  show(begun);
  const ofText = await addTextConfounds(begun, sets, task);
  if (input.textOnly) return addBrokenRowsNote(ofText, sets);
  show(ofText);
  const analyser = await session.openLens(session.resolveLens(input), task);
  return addBrokenRowsNote(
    await addLensFigures(ofText, { analyser, probe: analyser.probes.at(0), sets }, task, show),
    sets,
  );
});
