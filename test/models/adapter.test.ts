import { expect, test, vi } from "vitest";
import { describeEvidence } from "../../src/analysis/wording";
import { expected, worstError } from "../support/expected";
import { copyWith, fixture } from "../support/files";
import { getActivations, analyse, open, TINY_HOOK, TINY_MODEL, tinyProbe } from "../support/lens";

const { facts, tensors } = expected("adapters");
const adapter = (name) => fixture("adapters", name);

async function measureError({ adapters, model, text }) {
  const analyser = await open({ model: fixture("models", model), hook: TINY_HOOK, adapters: adapters.map(adapter) });
  return worstError(getActivations(await analyse(analyser, text)), tensors[adapters.join("+")]);
}

test.each(facts)("$adapters on $model gives PEFT's activations", async (fact) => {
  expect(await measureError(fact)).toBeLessThan(1e-4);
});

test("a stack gives them with streamed weights too", async ({ onTestFinished }) => {
  vi.stubEnv("TRACESCOPE_MEMORY_GB", "0");
  onTestFinished(() => vi.unstubAllEnvs());
  expect(await measureError(facts.find(({ adapters }) => adapters.join() === "lora,dora"))).toBeLessThan(1e-4);
});

test("an adapter supplies its base model", async () => {
  const named = copyWith(adapter("rslora"), { "adapter_config.json": { base_model_name_or_path: TINY_MODEL } });
  expect((await open({ adapters: [named], hook: TINY_HOOK })).lens.model.name).toBe(TINY_MODEL);
});

test.each([
  [{ peft_type: "IA3" }, '"peft_type" is "IA3"'],
  [{ layer_replication: [[0, 2]] }, "layer_replication"],
  [{ use_some_later_variant: true }, "use_some_later_variant"],
  [{ init_lora_weights: "pissa" }, '"pissa"'],
  [{ r: 5 }, "has shape"],
])("an adapter with %j is refused by name", async (config, message) => {
  const adapters = [copyWith(adapter("rslora"), { "adapter_config.json": config })];
  await expect(open({ model: TINY_MODEL, hook: TINY_HOOK, adapters })).rejects.toThrow(message);
});

test("an adapter for another architecture is refused", async () => {
  await expect(open({ model: TINY_MODEL, hook: TINY_HOOK, adapters: [adapter("conv1d-dora")] })).rejects.toThrow(
    "which the model does not have",
  );
});

test("a probe brings its adapters, and under any others it runs as a transfer", async () => {
  const probes = [tinyProbe({ adapters: [adapter("lora")] })];
  const [own, other, none] = [
    await open({ probes }),
    await open({ probes, adapters: [adapter("dora")] }),
    await open({ probes, model: TINY_MODEL }),
  ];
  expect([own, other, none].map(({ lens }) => lens.adapters.map(({ name }) => name))).toEqual([
    [adapter("lora")],
    [adapter("dora")],
    [],
  ]);
  expect([own, other, none].map(({ probes: [probe] }) => describeEvidence(probe).startsWith("A transfer"))).toEqual([
    false,
    true,
    true,
  ]);
});
