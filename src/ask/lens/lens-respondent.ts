import path from "node:path";
import type { DeviceChoice } from "../../engine/devices";
import type { EngineHost } from "../../engine/engine";
import type { Lens } from "../../lenses/lens";
import { describeReplaced } from "../../models/encoding";
import { readStopIds } from "../../models/whole-model";
import type { ServedModel } from "../../sources/vllm/handshake";
import { TraceError } from "../../store/errors";
import { sha256 } from "../../store/hash";
import type { DownloadHost } from "../../store/hub/repository";
import { openRepository } from "../../store/repository";
import type { Turn } from "../../traces/trace";
import {
  type Choice,
  choiceFrom,
  type ClosedQuestion,
  type GenerateOptions,
  type Reply,
  type Respondent,
  type Sampling,
} from "../respondent";
import { Draft } from "./draft";
import type { Branch, Decoder } from "./decoder";
import { LocalDecoder } from "./local-decoder";
import { encodeAnswer, type Prompt, buildPrompt } from "./prompt";
import { sumLogprobs } from "./sum-logprobs";
import { VllmDecoder } from "./vllm-decoder";

export interface LensRespondentHost extends DownloadHost, EngineHost {
  /** Says something that the user should know, and that stops no question. */
  readonly onNotice?: (message: string) => void;
}

export interface WriteOptions extends Sampling {
  /** Called after each token with all of the replies. */
  readonly onDrafts?: (drafts: readonly Draft[]) => void;
}

/**
 * A lens's whole model, with its adapters. It answers in a new assistant turn; where the last turn is the assistant's
 * already, or is bare text, it goes on with that one.
 */
export class LensRespondent implements Respondent {
  readonly name: string;
  readonly sources: readonly string[];
  readonly fingerprint: string;
  readonly identity: string;
  readonly concurrency: number;
  private readonly reported = new Set<string>();

  private constructor(
    readonly lens: Lens,
    private readonly decoder: Decoder,
    private readonly stopIds: readonly number[],
    private readonly host: LensRespondentHost,
  ) {
    const { model, adapters, sae } = lens;
    this.name =
      [model, ...adapters].map(({ name }) => (path.isAbsolute(name) ? path.basename(name) : name)).join(" + ") +
      (decoder.origin ? ` (${decoder.origin})` : "");
    this.sources = [this.name, ...[model, ...adapters].map(({ name }) => name)];
    // The hook changes no answer, and the SAE does only by its BOS.
    const framing = [model.chatTemplate, model.bosToken, model.eosToken, !!sae?.trainedWithBos];
    const weights = [decoder.fingerprint, ...adapters.map(({ name, fingerprint }) => fingerprint ?? name)];
    this.identity = this.fingerprint = sha256(JSON.stringify([weights, framing, stopIds]));
    this.concurrency = decoder.concurrency;
  }

  /** Downloads what is missing. The engine starts with the first question. */
  static async open(
    { lens, served }: { lens: Lens; served?: ServedModel },
    device: DeviceChoice,
    host: LensRespondentHost,
  ): Promise<LensRespondent> {
    const repository = openRepository(lens.model.name, host);
    const decoder = served
      ? new VllmDecoder(served, lens.hook, lens.model.context)
      : await LocalDecoder.open(lens, repository, { ...host, device });
    return new LensRespondent(lens, decoder, await readStopIds(repository), host);
  }

  async choose({ turns, answers, lead = "" }: ClosedQuestion, signal?: AbortSignal): Promise<Choice> {
    const written = answers.map((answer) => lead + answer);
    return choiceFrom(await this.logprobs(turns, written, signal));
  }

  /** For each choice, the summed log-probability of its tokens as a prefix of the answer. */
  logprobs(turns: readonly Turn[], choices: readonly string[], signal?: AbortSignal): Promise<number[]> {
    return this.decoder.inTurn(signal, async () => {
      if (choices.includes("")) throw new TraceError("A choice is empty, so it has no probability.");
      const [prompt, tokenizer] = [await buildPrompt(turns, this.lens), await this.lens.tokenizer()];
      const answers = await Promise.all(choices.map((choice) => encodeAnswer(choice, prompt, tokenizer)));
      this.admit(prompt, Math.max(...answers.map(({ length }) => length)));
      return sumLogprobs(answers, (prefix, candidates) =>
        this.decoder.readLogprobs([...prompt.ids, ...prefix], candidates, signal),
      );
    });
  }

  generate(turns: readonly Turn[], { seeds, ...options }: GenerateOptions): Promise<Reply>[] {
    const branches = seeds.map((seed) => ({ seed }));
    const writing = buildPrompt(turns, this.lens).then((prompt) => this.write(prompt, branches, options));
    return seeds.map(async (_, at) => {
      const { text, end = "limit" } = (await writing)[at];
      return { text, end };
    });
  }

  write(prompt: Prompt, given: readonly Branch[], { onDrafts, ...sampling }: WriteOptions): Promise<Draft[]> {
    return this.decoder.inTurn(sampling.signal, async () => {
      this.admit(prompt, 1);
      const tokenizer = await this.lens.tokenizer();
      const branches = given.map((branch) => ({ ...branch, draft: new Draft(tokenizer, prompt.gap) }));
      const drafts = branches.map(({ draft }) => draft);
      const onToken = () => onDrafts?.(drafts);
      await this.decoder.write({ ...sampling, stopIds: this.stopIds, prompt: prompt.ids, branches, onToken });
      return drafts;
    });
  }

  /** Refuses a prompt that leaves no room for the answer, and reports once each character that the model cannot see. */
  admit({ ids, replaced = [] }: Prompt, answerLength: number): void {
    const { context } = this.decoder;
    if (ids.length + answerLength > context)
      throw new TraceError(
        `The prompt has ${ids.length} tokens, which leaves no room for the answer in the model's context of ${context}. Shorten it, or choose a model with a longer context.`,
      );
    const fresh = replaced.filter((character) => !this.reported.has(character));
    for (const character of fresh) this.reported.add(character);
    if (fresh.length > 0) this.host.onNotice?.(`In a prompt: ${describeReplaced(fresh)}`);
  }

  dispose(): void {
    this.decoder.dispose();
  }
}
