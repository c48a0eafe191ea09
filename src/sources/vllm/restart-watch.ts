import { relativeError } from "../../engine/self-check";
import { quantile, sorted } from "../../stats/summary";
import { InputError } from "../../store/errors";
import { type VllmAccess, VllmClient } from "./client";

/** The last layer's activations for each token of a fixed text. */
type Sample = readonly Float32Array[];

/** No server starts faster than this, so a reply that follows another sooner comes from the same weights. */
const RESTART_MS = 5000;

/** Another batch's or replica's rounding moves the sample's median token by less than this. */
const MOST_ROUNDING = 0.1;

/** A server may be started again with another checkpoint while a lens is open, whose numbers must not pass as the old one's. */
export class RestartWatch {
  private lastReplyAt = Date.now();
  private confirmedAt = Date.now();
  private checking = Promise.resolve();

  constructor(
    private readonly access: VllmAccess,
    private readonly first: Sample,
    private readonly takeSample: (client: VllmClient) => Promise<Sample>,
  ) {}

  /** Called with each reply, before it is used. */
  confirmReply(): Promise<void> {
    const isAfterGap = Date.now() - this.lastReplyAt > RESTART_MS;
    this.lastReplyAt = Date.now();
    if (isAfterGap)
      this.checking = this.check().catch((error: unknown) => {
        this.lastReplyAt = -Infinity;
        throw error;
      });
    return this.checking;
  }

  private async check(): Promise<void> {
    const client = new VllmClient(this.access);
    const [startedAt = -Infinity, sample] = await Promise.all([
      client.readStartTime(),
      this.takeSample(client),
    ]).finally(() => client.dispose());
    const errors = sorted(sample.map((row, token) => relativeError(row, this.first[token])));
    // A light fine-tune moves it no further than rounding does, so after a restart every bit counts.
    const hasRestarted = startedAt > this.confirmedAt;
    if (hasRestarted ? errors.some((error) => error > 0) : quantile(errors, 0.5) > MOST_ROUNDING)
      throw new InputError(
        `${client.address} reads a sample differently than when the lens was opened, so it may serve other weights now. Choose the lens again, or run the command again.`,
      );
    this.confirmedAt = Math.max(Date.now(), startedAt);
  }
}
