/** Checks a folder of `.jinja` chat templates against transformers: `npx tsx scripts/templates/check.ts FOLDER [PYTHON]`. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { getErrorMessage } from "../../src/store/errors";
import { readTraces } from "../../src/traces/index/read";
import { listFaults, type Reference } from "./compare";

async function check([folder, python = "python3"]: readonly string[]): Promise<void> {
  const { traces } = await readTraces({ path: "test/fixtures/templates/chats.jsonl", given: {} });
  const printed = execFileSync(python, ["scripts/python/fixture_templates.py", folder], { maxBuffer: Infinity });
  const references = JSON.parse(printed.toString()) as Record<string, Record<string, Reference>>;

  for (const [file, chats] of Object.entries(references)) {
    const source = readFileSync(path.join(folder, file), "utf8");
    const faults = Array.from(traces).flatMap(({ id, turns }) => {
      try {
        return listFaults(source, turns, chats[id]).map((fault) => `  ${id}: ${fault}`);
      } catch (error) {
        return `  ${id}: ${getErrorMessage(error)}`;
      }
    });
    const compared = Object.values(chats).filter((reference) => reference?.isWhole).length;
    console.log(
      [`${file}: ${traces.length} chats, ${compared} compared, ${faults.length} faults`, ...faults].join("\n"),
    );
    if (faults.length > 0) process.exitCode = 1;
  }
}

void check(process.argv.slice(2));
