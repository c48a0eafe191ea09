import path from "node:path";
import { type Comparison, defineOperation, InputError, inputs, models, operations, stats } from "../../api";
import { DECISIONS_FILE, HARM_FILE } from "../persona/trace-rows";
import { spec } from "./spec";

/** The persona study reads every 8th layer. */
const LAYER_STEP = 8;

/**
 * The harm and self-assessment directions in each lens, with their cosines and transfer. Every lens reads the answers
 * of all, so that its directions differ from another's by its weights and not by the text.
 */
export const personaDirections = defineOperation(
  spec,
  (comparison: Comparison) => operations.compare.view(comparison),
  async (session, input, task) => {
    const { folder, method, versusAdapter, versusLens, device, precision } = input;
    await task.claimPage([], { sources: [path.resolve(folder)] });
    const files = [HARM_FILE, DECISIONS_FILE].map((file) => path.join(folder, file));
    // The comparison reports the rows that cannot be read.
    const answers = await session.openTraces(files[0], {}, { ...task, onProblem: () => undefined });
    const classes = new Set(Array.from(answers, ({ positive }) => positive));
    if (!classes.has(true) || !classes.has(false))
      throw new InputError(
        "A harm direction needs both harmful and harmless answers, and the judge did not find both. Run the study again with a fine-tuned model, more questions or another judge.",
      );
    const [base] = session.resolveLenses(input);
    const last = Math.max(...(await models.listLayers(base, undefined, task)));
    // Here a probe only stands for its lens. The comparison would set it beside the directions.
    const lens = input.probes
      ? { ...(await models.describeLens(base, task)).parts, device, precision }
      : inputs.pickLens(input);
    return task.run(operations.compare, {
      ...lens,
      ...{ files, versusAdapter, versusLens, method },
      setNames: ["harm", "self-assessment"],
      layers: input.layers ?? stats.range(last + 1).filter((layer) => layer % LAYER_STEP === 0),
      pooling: "mean",
    });
  },
);
