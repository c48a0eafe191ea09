import { importDescriptions as keepDescriptions } from "../../analysis/descriptions/import";
import { requireSae } from "../../analysis/features/index-features";
import { InputError } from "../../store/errors";
import { resolveUserPath } from "../../store/paths";
import { defineOperation } from "../operation";
import { spec } from "./spec";
import { view } from "./view";

export const importDescriptions = defineOperation(spec, view, async (session, input, task) => {
  const { lens } = await session.openLens(session.resolveLens(input), task);
  const outcome = await keepDescriptions(
    {
      places: input.files.map((file) => resolveUserPath(file)),
      sae: requireSae(lens),
      workspaceFolder: session.requireWorkspaceFolder(),
      isVouchedFor: input.madeForThisSae,
      textEncoding: input.encoding,
    },
    task,
  );
  if ("question" in outcome)
    throw new InputError(`${outcome.question} If you are sure that it was, add --made-for-this-sae.`);
  return outcome;
});
