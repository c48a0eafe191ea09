/** What is found out about a server before any trace is sent to it. */
import * as z from "zod";
import type { Lens } from "../../lenses/lens";
import { describeVllmCommands } from "../../models/vllm-command";
import { InputError } from "../../store/errors";
import { sha256 } from "../../store/hash";
import type { Catalog } from "./catalog";
import { VllmClient, VllmRefusal } from "./client";
import { buildResidualsRequest, residualsSchema, unpackResiduals } from "./residuals";
import { RestartWatch } from "./restart-watch";
import type { ServedPrecision } from "./wire";

/** A lens's model, as one server has it. */
export interface ServedModel {
  readonly url: string;
  /** Its replies are refused once the server has other weights. The caller disposes of it. */
  readonly openClient: () => VllmClient;
  /** What a request calls it, with the lens's adapter. */
  readonly id: string;
  /** The most tokens of a prompt and its reply together. */
  readonly context: number;
  readonly precision: ServedPrecision;
  /**
   * The same for servers that read a sample alike to the last bit, at any address. A server does not report its revision
   * or its quantisation, and a light fine-tune moves the sample no further than another batch's rounding does.
   */
  readonly identity: string;
}

interface HandshakeInput extends Pick<ServedModel, "id"> {
  readonly client: VllmClient;
  readonly catalog: Catalog;
  readonly lens: Lens;
  readonly signal?: AbortSignal;
  readonly onNotice?: (message: string) => void;
}

const SAMPLE_TEXT = 'The letter came on 3 May 2019: "Don\'t wait," it said.\n\n    for i in range(10): naïve += 1';
const SAMPLE_TOKENS = 4;

export async function shakeHands(input: HandshakeInput): Promise<ServedModel> {
  const { id, catalog, lens } = input;
  const ids = (await checkTokenizer(input)).slice(0, SAMPLE_TOKENS);
  const { precision, sample } = await takeSample(input, ids);
  const watch = new RestartWatch(
    catalog.access,
    sample,
    async (client) => (await takeSample({ client, id, lens }, ids)).sample,
  );
  const context = Math.min(catalog.maxTokens, lens.model.context + 1);
  const names = [lens.model, ...lens.adapters].map(({ name }) => name);
  return {
    url: catalog.access.url,
    openClient: () => new VllmClient(catalog.access, () => watch.confirmReply()),
    id,
    context,
    precision,
    identity: sha256(JSON.stringify(["vllm", names, precision, context, sample.flatMap((row) => [...row])])),
  };
}

/** @returns Our own ids for the sample text. */
async function checkTokenizer({ client, id, lens, signal, onNotice }: HandshakeInput): Promise<number[]> {
  const { text, tokens } = await (await lens.tokenizer()).encode([{ text: SAMPLE_TEXT, origin: "trace" }]);
  const own = tokens.map((token) => token.id);
  const body = { model: id, prompt: text, add_special_tokens: false };
  const reply = await client
    .send("/../tokenize", { body, schema: z.object({ tokens: z.array(z.int()) }), signal })
    .catch((error: unknown) => {
      if (!(error instanceof VllmRefusal && error.status === 404)) throw error;
      onNotice?.(
        `${client.address} has no /tokenize, so its tokenizer is unchecked. It is taken to be that of ${lens.model.name}.`,
      );
    });
  if (reply && reply.tokens.join() !== own.join())
    throw new InputError(
      `${client.address} tokenizes a sample text differently from ${lens.model.name} does, so it serves another model. Name the one that it serves with --model.`,
    );
  return own;
}

/** Asks for the last layer and for one past it, which shows whether the model has as many as its config says. */
async function takeSample(
  { client, id, lens: { model }, signal }: Omit<HandshakeInput, "catalog">,
  ids: readonly number[],
) {
  const read = async (...layers: number[]) =>
    (await client.complete(buildResidualsRequest(id, ids, layers), residualsSchema, signal)).activations
      ?.residual_stream;
  const tensor = await read(model.blocks - 1, model.blocks);
  if (!tensor && !(await read(0)))
    throw new InputError(
      `${client.address} sends no activations, so it runs without the vllm-lens plugin. Start one that has it with ${describeVllmCommands(model.name)}.`,
    );
  if (tensor?.shape[0] !== 1 || tensor.shape[2] !== model.width)
    throw new InputError(
      `${client.address} serves another model than ${model.name}, which has ${model.blocks} layers of width ${model.width}. Name the one that it serves with --model.`,
    );
  const { precision } = tensor;
  const [values] = await unpackResiduals(client, tensor, { ids, layers: 1, width: model.width, precision });
  return { precision, sample: ids.map((_, token) => values.subarray(token * model.width, (token + 1) * model.width)) };
}
