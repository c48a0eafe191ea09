import { expect, test } from "vitest";
import { PAGES, readCommands } from "../support/manual";
import { hasAny, isPreparation, makeClone, NEEDS_REAL_MODEL, runExample } from "./examples";

const needsRealModel = (command) => hasAny(command, NEEDS_REAL_MODEL);

test.each(PAGES.filter((page) => readCommands(page).some(needsRealModel)))(
  "the examples of %s that need real weights run",
  (page) => {
    const folder = makeClone();
    for (const command of readCommands(page).filter((command) => isPreparation(command) || needsRealModel(command))) {
      const { status, stderr } = runExample(command, folder);
      expect(status, `${command}\n${stderr}`).toBe(0);
    }
  },
  900_000,
);
