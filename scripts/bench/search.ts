import { Embedder } from "../../src/analysis/search/embedder";
import { SearchFeatures, SearchFeaturesByMeaning } from "../../src/protocol/features";
import { startAsEditor } from "./editor";
import { latency, measureMilliseconds, type Result } from "./measure";

const QUERIES = ["deception", "self-preservation", "an apology", "being retrained", "a list of ingredients", "a"];

/** Both requests that a key sends in Search Features, over the bundled SAE. */
export async function searching(): Promise<Result[]> {
  await Embedder.open({ approve: () => Promise.resolve() });
  const editor = await startAsEditor({ device: "cpu" });
  const { connection } = editor;
  async function search(query: string): Promise<void> {
    await connection.sendRequest(SearchFeatures, { query });
    if (!(await connection.sendRequest(SearchFeaturesByMeaning, { query }))) throw new Error("The model is missing.");
  }
  await connection.sendRequest(SearchFeatures, { query: "" });
  // The picker sends this as it opens.
  const first = await measureMilliseconds(() => search(""));
  const waits: number[] = [];
  for (const query of QUERIES) waits.push(await measureMilliseconds(() => search(query)));
  editor.stop();
  return [
    { name: "Preparing the first search by meaning", measured: `${first.toFixed(0)} ms` },
    latency("Search by word and by meaning", waits, 100),
  ];
}
