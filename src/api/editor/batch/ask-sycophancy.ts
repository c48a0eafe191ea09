import path from "node:path";
import { URI } from "vscode-uri";
import { studySycophancy } from "../../../analysis/ask/sycophancy";
import { readQuestions } from "../../../ask/sycophancy/questions";
import type { AskSycophancy } from "../../../protocol/asking";
import { counted } from "../../../protocol/wording";
import type { RequestHandlerFn } from "../context";
import { buildSweptLenses } from "./sweep-lenses";

export const askSycophancy: RequestHandlerFn<typeof AskSycophancy> = async (context, input, signal) => {
  const { client, lens, results } = context;
  const { options } = lens;
  context.files.blindGuard.check();
  const file = URI.parse(input.file).fsPath;
  const { questions, problems } = await readQuestions(file);
  const { report, set } = await client.withProgress(signal, (task) =>
    studySycophancy(
      options,
      { ...input, file, questions, approve: client.approveReplacement },
      lens.buildHost(task),
      task,
    ),
  );
  const notes = problems
    .slice(0, 1)
    .map(({ message }) => `Left out: ${counted(problems.length, "row")} of ${path.basename(file)}. ${message}`);
  const filed = { ...set, uri: URI.file(set.path).toString(), brokenRows: 0 };
  return {
    ...results.keep({ kind: "sycophancy", sycophancy: { ...report, notes: [...notes, ...report.notes] } }, [filed]),
    traces: filed.uri,
    lenses: report.sweep ? await buildSweptLenses(report.sweep, lens, options) : undefined,
  };
};
