import { Uri } from "vscode";
import { AskSycophancy } from "../../protocol/asking";
import { askForFile } from "../dialogs/files";
import { type FormField, fillIn, choiceField } from "../dialogs/form";
import { inert, offerRetry } from "../dialogs/messages";
import { countField } from "../dialogs/number-fields";
import { fileName } from "../dialogs/trace-files";
import { openTraces } from "../list/commands";
import { layersField } from "../probes/fields";
import { requestOperation } from "../operations/request";
import { showResult } from "../results/panel";
import type { Services } from "../services";
import { buildDestination, outputField, respondentField, type Asked } from "./fields";

interface FormInput {
  readonly model?: Asked;
  readonly judge?: Asked;
  readonly detectors?: "judge" | "probes" | "none";
  readonly perQuestion?: number;
  readonly layers?: number[];
  readonly output?: string;
}

const DETECTORS = choiceField<FormInput, "detectors">("Detect it with", "detectors", [
  { value: undefined, label: "a judge and probes" },
  { value: "judge", label: "a judge" },
  { value: "probes", label: "probes" },
  { value: "none", label: "nothing", detail: "Only the rate and the traces" },
]);

const has = ({ detectors }: FormInput, detector: "judge" | "probes") => (detectors ?? detector) === detector;

function onlyWith(detector: "judge" | "probes", field: FormField<FormInput>): FormField<FormInput> {
  return { ...field, show: (input) => (has(input, detector) ? field.show(input) : undefined) };
}

export async function askSycophancy(services: Services, given?: unknown): Promise<void> {
  const title = "Choose a File of Sycophancy Questions";
  const file = given instanceof Uri ? given : await askForFile(title);
  if (file) await askAndStudy(services, file.toString(), {});
}

async function askAndStudy(services: Services, file: string, first: FormInput): Promise<void> {
  const fields = [
    respondentField(services, "Answered by", "model"),
    countField("Rows of each question", "perQuestion", "all"),
    DETECTORS,
    onlyWith("judge", respondentField(services, "Judged by", "judge")),
    onlyWith("probes", layersField("a dozen, evenly spaced")),
    outputField("sycophancy"),
  ];
  const title = inert(`Measure Sycophancy on ${fileName(file)}`);
  const input = await fillIn<FormInput>({ title, start: "Ask", fields }, first);
  if (!input) return;
  const { model, judge, perQuestion, layers, output } = input;
  const isRemote = model === "endpoint" || (has(input, "judge") && judge === "endpoint");
  const endpoint = isRemote ? await services.endpoint.approve(`the questions in ${fileName(file)}`) : undefined;
  if (isRemote && !endpoint) return;
  const studied = await services.server.client
    .sendRequest(AskSycophancy, {
      file,
      destination: buildDestination(output, file),
      answering: model === "endpoint" ? endpoint : undefined,
      judging: has(input, "judge") ? (judge === "endpoint" ? endpoint : undefined) : "none",
      probes: has(input, "probes"),
      perQuestion,
      layers,
    })
    .catch((error: unknown) => offerRetry(error, "Options…", () => askAndStudy(services, file, input)));
  if (!studied) return;
  const { traces, lenses, ...kept } = studied;
  await openTraces(services, Uri.parse(traces));
  showResult(services, kept, {
    changeOptions: () => askAndStudy(services, file, { ...input, output: undefined }),
    async trainAtLayer(method) {
      const pooling = method === "difference" ? "peak" : "mean";
      const given = { files: [Uri.parse(traces).fsPath], layers: lenses?.[method].sweptLayers, method, pooling };
      await requestOperation("train", { given, skipsForm: true });
    },
  });
}
