import type { SweepInput } from "../../operations/sweep/spec";
import type { Values } from "../../protocol/fields";
import type { Behaviour } from "../operations/behaviour";
import { requestOperation } from "../operations/request";

export const sweeping: Behaviour<SweepInput> = {
  steps: {
    trainAtLayer: (_, { outcome }, choice: Values) =>
      requestOperation("train", { given: { ...outcome.input, ...choice }, skipsForm: true }),
  },
};
