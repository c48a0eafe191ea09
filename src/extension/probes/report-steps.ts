/** What the buttons of a probe's report do. */
import { window } from "vscode";
import { AmendReport } from "../../protocol/operations";
import { DescribeData } from "../../protocol/probes";
import type { Report } from "../../protocol/report";
import { inert } from "../dialogs/messages";
import type { Behaviour } from "../operations/behaviour";
import { toUris } from "../operations/form-fields";
import { requestOperation } from "../operations/request";
import { choosePredictions } from "../results/predictions";

export const REPORT_STEPS: Behaviour["steps"] = {
  async breakDown({ server: { client } }, shown) {
    const { outcome } = shown;
    const { fields } = await client.sendRequest(DescribeData, { files: toUris(outcome.input.files as string[]) });
    if (fields.length === 0) throw new Error("These traces have no other fields to break the figures down by.");
    const items = fields.map((field) => ({ label: inert(field), field }));
    const by = (await window.showQuickPick(items, { title: "Break Down by a Field" }))?.field;
    if (by !== undefined)
      shown.update(await client.sendRequest(AmendReport, { outcome, amendment: { by } }), { reveal: `By ${by}` });
  },

  async explain(_, { outcome: { input, result } }) {
    const given = { file: (input.files as string[])[0], probeName: (result as Report).probe };
    await requestOperation("explain", { given, skipsForm: true });
  },

  async addJudge({ server: { client } }, shown) {
    const judge = await choosePredictions();
    if (judge !== undefined)
      shown.update(await client.sendRequest(AmendReport, { outcome: shown.outcome, amendment: { judge } }));
  },
};
