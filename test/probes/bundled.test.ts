import { expect, test } from "vitest";
import { BUNDLED_HOOK, BUNDLED_MODEL, BUNDLED_PROBES, LARGER_LENS_PARTS } from "../../src/lenses/bundled";
import { readProbe } from "../../src/probes/probe-file";

const LENSES = [{ model: BUNDLED_MODEL, hook: BUNDLED_HOOK }, LARGER_LENS_PARTS];

test.each(LENSES.flatMap((lens) => BUNDLED_PROBES.map((name) => ({ name, ...lens }))))(
  "$name stands for a probe of $model, which is calibrated and was tested on another set",
  async ({ name, model, hook }) => {
    const probe = await readProbe(name, undefined, model);
    expect(probe).toMatchObject({ name, model, hook });
    expect(probe.calibration.rate).toBeLessThanOrEqual(0.01);
    expect(probe.report.dataset).not.toContain("out of fold");
  },
);
