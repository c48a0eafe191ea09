/** The life of the engine's process, as a user of an analyser meets it. */
import { cpSync, utimesSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { expected, worstError } from "../support/expected";
import { copyWith, fixture } from "../support/files";
import { getActivations, analyse, listEngines, open, TINY } from "../support/lens";

const { facts, tensors } = expected("llama");

test("the engine starts on first need, says so when it is killed, and then gives the right numbers again", async () => {
  const analyser = await open(TINY);
  expect((await analyse(analyser, "")).notices).toMatchObject([{ kind: "empty" }]);
  expect(listEngines()).toEqual([]);

  const onUpdate = ({ rows }) => rows.length === 20 && process.kill(listEngines()[0], "SIGKILL");
  await expect(analyse(analyser, facts[0].trace, { chunkTokens: 10, onUpdate })).rejects.toThrow(
    /engine stopped \(SIGKILL\).*starts again/,
  );
  expect(worstError(getActivations(await analyse(analyser, facts[0].trace)), tensors[0])).toBeLessThan(1e-4);

  analyser.dispose();
  await expect.poll(listEngines).toEqual([]);
});

test("a device that is asked for by name and does not work is an error", async () => {
  const device = process.platform === "win32" ? "coreml" : "dml";
  await expect(analyse(await open({ ...TINY, device }), "text")).rejects.toThrow(/does not load.*Choose the device/);
});

test("auto says why it chose its device, and checks only once", async () => {
  const collectStates = async () => {
    const states = [];
    await analyse(await open({ ...TINY, device: "auto" }, { onEngineState: (state) => states.push(state) }), "text");
    return states;
  };
  const [first, second] = [await collectStates(), await collectStates()];
  expect(first.map(({ phase }) => phase)).toContain("checking");
  expect(second.map(({ phase }) => phase)).toEqual(["loading", "ready"]);
  expect(second.at(-1)).toEqual(first.at(-1));
  expect(second.at(-1).reason).toMatch(/does not|matches the CPU|slower/);
});

test("weights that are replaced under an open lens are an error, not another lens's numbers", async () => {
  const sae = copyWith(TINY.sae);
  const analyser = await open({ ...TINY, sae });
  cpSync(fixture("saes", "standard", "sae_weights.safetensors"), path.join(sae, "sae_weights.safetensors"));
  utimesSync(path.join(sae, "sae_weights.safetensors"), 1, 1);
  await expect(analyse(analyser, "some text")).rejects.toThrow("has changed since the lens was opened");
});
