import * as z from "zod";
import { type Lens, type LensOutline, loadLens, locateParts } from "../../lenses/lens";
import { FIRST_INPUT } from "../../models/hook";
import type { ModelShape } from "../../models/model";
import type { Versus } from "../../protocol/reading";
import type { Row } from "../../readings/rows";
import type { TokenizedTrace } from "../../readings/tokens";
import { requireCapability } from "../../sources/capabilities";
import { computeDistance } from "../../stats/vector";
import { InputError, TraceError } from "../../store/errors";
import { readJson } from "../../store/json";
import type { Analyser, AnalyserHost } from "../analyser";
import { shortModelName } from "../wording";
import { listLastResiduals, LocalPredictor } from "./local-predictor";
import { AT_POSITION_0, type PredictOptions, type Predictor, type TokenPrediction } from "./predictions";

interface CompareOptions extends PredictOptions {
  /** Called with the second model's row for each token, where its activations can be compared. */
  readonly onRow?: (position: number, row: Row) => void;
}

/** A model that reads the same token ids as a lens's own, to be compared with it token by token. */
export class SecondModel implements Predictor {
  private constructor(
    private readonly own: LocalPredictor,
    private readonly other: LocalPredictor,
    /** Whether it has the same width and depth, so that its activations and features can be set beside the lens's. */
    readonly isSameShape: boolean,
  ) {}

  /** Another model has only the adapter that is named with it. Without one, the adapter is added to the lens's own. */
  static async open(analyser: Analyser, versus: Versus, host: AnalyserHost): Promise<SecondModel> {
    requireCapability(analyser.source.kind, "model comparison");
    const { lens } = analyser;
    const { model, adapters = [] } = locateParts({
      model: versus.versusModel,
      adapters: versus.versusAdapter === undefined ? [] : [versus.versusAdapter],
    });
    const parts = model
      ? { model, adapters }
      : { model: lens.model.name, adapters: [...lens.adapters.map(({ name }) => name), ...adapters] };
    const hasSameShape = ({ width, blocks }: ModelShape) => width === lens.model.width && blocks === lens.model.blocks;
    let outline: LensOutline | undefined;
    const other = await loadLens(parts, host, {
      chooseHook: (_, shape) => (hasSameShape(shape) ? lens.hook.name : FIRST_INPUT),
      check: (known) => (outline = known),
    });
    await requireSameTokens(lens, other);
    const isSameShape = hasSameShape(other.model) && other.hook.width === lens.hook.width;
    const sae = isSameShape && outline && { sae: lens.sae, saeInput: outline.resolveHook(lens.saeInput.name) };
    const own = await analyser.localPredictor(host);
    const predictor = await LocalPredictor.open({ ...other, ...sae }, { ...host, ...analyser.engineSettings });
    return new SecondModel(own, predictor, isSameShape);
  }

  get versus(): string {
    return shortModelName(this.other.lens);
  }

  /** What a reader of the comparison should know. */
  get notes(): string[] {
    const [own, other] = [this.own.lens.model, this.other.lens.model];
    const describe = ({ blocks, width }: ModelShape) => `${blocks} blocks of width ${width}`;
    return [
      !this.isSameShape &&
        `${this.versus} has ${describe(other)}, and the lens's model ${describe(own)}. Only their predictions are compared, not their activations.`,
      own.vocabulary !== other.vocabulary &&
        `The two heads differ in size, so KL is over the ${Math.min(own.vocabulary, other.vocabulary)} tokens that both have.`,
      this.own.precision !== this.other.precision &&
        `${this.versus} ran at ${this.other.precision} precision, and the lens's model at ${this.own.precision}, as one of them cannot run at fast.`,
    ].filter((note) => note !== false);
  }

  /** The lens's own predictions, each with its `kl` and `distance`. */
  async predict(input: TokenizedTrace, { signal, onGrow, onRow }: CompareOptions = {}): Promise<TokenPrediction[]> {
    const { own, other, isSameShape } = this;
    const sequence = own.toSequence(input);
    const { ids } = sequence;
    this.admit(ids);
    const predictions: TokenPrediction[] = [];
    // A token's distance is its own, and all else comes from the token before it.
    let pending: TokenPrediction = { ...AT_POSITION_0, kl: null, other: AT_POSITION_0 };
    const compareChunk = async (from: number) => {
      const [mine, theirs] = await Promise.all([own, other].map((one) => one.readRows(sequence, { from, signal })));
      const rows = theirs.slice(0, mine.length);
      const forecasts = await own.forecast(
        listLastResiduals(mine.slice(0, rows.length)),
        rows.map((_, at) => ids.at(from + at + 1) ?? 0),
        { versus: { predictor: other, residuals: listLastResiduals(rows) }, signal },
      );
      rows.forEach((row, at) => {
        const distance = isSameShape ? computeDistance(mine[at].activations, row.activations) : null;
        predictions.push({ ...pending, distance });
        pending = forecasts[at];
        if (isSameShape) onRow?.(from + at, row);
      });
      onGrow?.(predictions);
    };
    await own.inTurn(signal, () =>
      other.inTurn(signal, async () => {
        while (predictions.length < ids.length) await compareChunk(predictions.length);
      }),
    );
    return predictions;
  }

  dispose(): void {
    this.other.dispose();
  }

  private admit(ids: Int32Array): void {
    const { context, vocabulary } = this.other.lens.model;
    if (Math.min(ids.length, this.own.lens.model.context) > context)
      throw new TraceError(
        `It has ${ids.length} tokens, and ${this.versus} reads only ${context}. Make that the lens's model, and compare it with this one.`,
      );
    const stranger = ids.find((id) => id >= vocabulary);
    if (stranger !== undefined) throw new TraceError(`${this.versus} has no embedding for its token ${stranger}.`);
  }
}

const vocabularySchema = z.object({
  model: z.object({ vocab: z.record(z.string(), z.int()) }),
  added_tokens: z.array(z.object({ id: z.int(), content: z.string() })),
});

/** A fine-tune often adds tokens, or renames those that were reserved. All the others have to have the same ids. */
async function requireSameTokens(own: Lens, other: Lens): Promise<void> {
  if (own.model.tokenizerFile === other.model.tokenizerFile) return;
  const both = await Promise.all([own, other].map(({ model }) => readJson(model.tokenizerFile, vocabularySchema)));
  const added = new Set(both.flatMap(({ added_tokens }) => added_tokens.map(({ id }) => id)));
  const [first, second] = both.map(({ model }) => Object.entries(model.vocab).filter(([, id]) => !added.has(id)));
  if (first.length !== second.length || first.some(([token, id]) => both[1].model.vocab[token] !== id))
    throw new InputError(
      `${shortModelName(other)} has another tokenizer than ${shortModelName(own)}, so the two cannot be compared token by token. Choose a fine-tune or an adapter of the same base model.`,
    );
}
