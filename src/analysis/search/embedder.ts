import type { Tokenizer } from "tokenizers";
import { EngineProcess } from "../../engine/engine-process";
import { importTokenizers } from "../../models/native-tokenizers";
import { normalise } from "../../stats/vector";
import { InputError, getErrorMessage } from "../../store/errors";
import { readText } from "../../store/files";
import { EMBEDDING_MODEL_PIN } from "../../store/hub/pins";
import type { DownloadHost } from "../../store/hub/repository";
import { openRepository } from "../../store/repository";

/** Where sentence-transformers cuts a text for this model. */
const MOST_TOKENS = 256;
const IDLE_MS = 60_000;
const PURPOSE = "Trace Scope searches features by meaning with it";

/** all-MiniLM-L6-v2, in an engine process of its own, which starts on first need and ends when it has been idle. */
export class Embedder {
  private engine?: Promise<EngineProcess>;
  private idle?: NodeJS.Timeout;

  private constructor(
    private readonly modelFile: string,
    private readonly tokenizer: Tokenizer,
  ) {}

  /** Makes no request. */
  static async isDownloaded(): Promise<boolean> {
    const repository = openRepository(EMBEDDING_MODEL_PIN.id, { approve: () => Promise.resolve() });
    return (await Promise.all(EMBEDDING_MODEL_PIN.files.map((file) => repository.has(file, "local")))).every(Boolean);
  }

  /** Downloads the model, if the host approves. */
  static async open(host: DownloadHost): Promise<Embedder> {
    const approve: DownloadHost["approve"] = (download) => host.approve({ ...download, purpose: PURPOSE });
    const { id, files } = EMBEDDING_MODEL_PIN;
    const [modelFile, tokenizerFile] = await openRepository(id, { ...host, approve }).fetch(files);
    const [{ Tokenizer }, definition] = await Promise.all([importTokenizers(), readText(tokenizerFile)]);
    try {
      const tokenizer = Tokenizer.fromString(definition);
      tokenizer.disablePadding();
      tokenizer.setTruncation(MOST_TOKENS);
      return new Embedder(modelFile, tokenizer);
    } catch (error) {
      throw new InputError(
        `${tokenizerFile} is damaged (${getErrorMessage(error)}). Delete it, and it is downloaded again.`,
      );
    }
  }

  /** For each text, the mean of its tokens' last hidden states, at unit length. */
  async embed(texts: readonly string[]): Promise<Float32Array[]> {
    clearTimeout(this.idle);
    this.idle = setTimeout(() => this.stop(), IDLE_MS).unref();
    try {
      const engine = (this.engine ??= EngineProcess.startEncoder(this.modelFile));
      const encodings = await Promise.all(texts.map((text) => this.tokenizer.encode(text.toWellFormed())));
      const sequences = encodings.map((encoding) => Int32Array.from(encoding.getIds()));
      return (await (await engine).embed(sequences)).map(normalise);
    } catch (error) {
      this.stop();
      throw error;
    }
  }

  stop(): void {
    clearTimeout(this.idle);
    this.engine?.then(
      (engine) => engine.stop(),
      () => undefined,
    );
    this.engine = undefined;
  }
}
