/**
 * The one rule for every file that a user has us write. An input is never replaced. An unedited result of the same
 * command on the same files is, if no row is lost. Any other file is replaced only if the user approves.
 */
import { accessSync, type BigIntStats, constants, existsSync, statSync } from "node:fs";
import path from "node:path";
import { appendDurably } from "./append";
import { InputError } from "./errors";
import { isFolder, writeAtomically, writeFailure } from "./files";
import { hashFile, sha256 } from "./hash";
import { dataFolder, resolveLinks } from "./paths";
import {
  countLostRows,
  findLedgerReceipt,
  findSealedReceipt,
  formatReceipt,
  hashProvenance,
  type Origin,
  type Provenance,
} from "./receipt";

/**
 * Resolves if the user wants the file replaced, by `--force` or by a dialog, and rejects if not.
 * @param loss A sentence that starts with the file's name, and says why it is not replaced without asking.
 */
export type ApproveReplacement = (file: string, loss: string) => Promise<void>;

export interface OutputRule {
  /** By default, nothing is approved. */
  readonly approve?: ApproveReplacement;
  /** Files that the command reads, beside the provenance's sources. A name that is no file is ignored. */
  readonly inputs?: readonly string[];
  /** Without it, no receipt is kept and no file counts as the command's own by one. */
  readonly provenance?: Provenance;
  /** The file that keeps the receipts, for a format that has no room for one. */
  readonly ledger?: string;
  /** Knows the command's own file by other means than a receipt. */
  readonly isOwn?: (file: string) => Promise<boolean>;
}

/** A file that may be written. Claim it before the long work, so that a refusal comes first. */
export class Output {
  private readonly origin?: Origin;
  /** Of the file that may be replaced. Another that has taken its place since is judged again. */
  private cleared?: string;

  private constructor(
    readonly file: string,
    private readonly rule: OutputRule,
  ) {
    this.origin = rule.provenance && hashProvenance(rule.provenance, file);
  }

  static async claim(file: string, rule: OutputRule): Promise<Output> {
    const [output] = await Output.claimAll([file], rule);
    return output;
  }

  /** Nobody is asked about one file if another cannot be written anyway. */
  static async claimAll(files: readonly string[], rule: OutputRule): Promise<Output[]> {
    const outputs = files.map((file) => new Output(file, rule));
    for (const output of outputs) output.inspect();
    for (const output of outputs) await output.check();
    return outputs;
  }

  async write(data: string | Buffer | AsyncIterable<Buffer>): Promise<void> {
    await this.check();
    await writeAtomically(this.file, data, (draft) => this.record(draft));
    this.markCleared();
  }

  /** @param render Gives the text with the receipt, if there is one, after all that users have written. */
  writeSealed(render: (receipt?: string) => string): Promise<void> {
    const { origin } = this;
    return this.write(render(origin && formatReceipt({ ...origin, digest: sha256(render("")) })));
  }

  /** For a writer that makes its own draft. Call it just before the draft takes the file's name. */
  async admit(draft: string): Promise<void> {
    await this.check();
    await this.record(draft);
  }

  /** Applies the rule again, as the file may have been made or edited while the work ran. */
  async check(): Promise<void> {
    const old = this.inspect();
    if (!old || stampFile(old) === this.cleared) return;
    const loss = await this.describeLoss(Number(old.size));
    if (loss) await (this.rule.approve ?? refuseReplacement)(this.file, `${this.file} ${loss}.`);
    this.markCleared();
  }

  private markCleared(): void {
    const stats = statFile(this.file);
    this.cleared = stats && stampFile(stats);
  }

  /** Refuses what no approval allows. */
  private inspect(): BigIntStats | undefined {
    const { file, rule } = this;
    const old = statFile(file);
    if (old && !old.isFile())
      throw new InputError(`${file} is ${old.isDirectory() ? "a folder" : "not a plain file"}. Choose another name.`);
    // Links, and names that differ in case on some systems, lead to one inode.
    const isOld = (other?: BigIntStats) => old && old.ino === other?.ino && old.dev === other.dev;
    const input = [...(rule.provenance?.sources ?? []), ...(rule.inputs ?? [])].find((one) => isOld(statFile(one)));
    if (input !== undefined) {
      const subject = path.resolve(input) === path.resolve(file) ? `${file} is` : `${file} is ${input},`;
      throw new InputError(`${subject} an input of this command, and an input is never replaced. Choose another name.`);
    }
    // Each command writes files of one ending, so this also guards the inputs that only its work will come upon.
    const target = resolveLinks(file);
    if (path.extname(target).toLowerCase() !== path.extname(file).toLowerCase())
      throw new InputError(`${file} is a link to ${target}, which is another kind of file. Choose another name.`);
    checkWritable(target);
    return old;
  }

  private async describeLoss(bytes: number): Promise<string | undefined> {
    const { file, origin } = this;
    const { ledger, isOwn, provenance } = this.rule;
    if (await isOwn?.(file)) return undefined;
    if (!origin || !provenance) return "exists already";
    const receipt = await (ledger ? findLedgerReceipt(file, ledger) : findSealedReceipt(file, bytes));
    if (!receipt) return `exists already, and is not an unedited result of "${provenance.command}"`;
    if (receipt.call !== origin.call) return "exists already, and was made from other files or by another command";
    const lost = countLostRows(receipt, origin);
    return lost > 0 ? `exists already, and would lose ${lost} of the ${receipt.rows.length} rows behind it` : undefined;
  }

  /** A ledger that cannot be written costs only a question next time. */
  private async record(draft: string): Promise<void> {
    const { ledger } = this.rule;
    if (!ledger || !this.origin) return;
    // In the shape of a journal's lines, so that a run's journal can be its ledger.
    const line = JSON.stringify({
      key: "receipt",
      answer: formatReceipt({ ...this.origin, digest: await hashFile(draft) }),
    });
    await appendDurably(ledger, [line]).catch(() => undefined);
  }
}

/** Where this machine keeps the receipts of a file that has no room for one. */
export function locateLedger(file: string): string {
  return path.join(dataFolder(), "receipts", sha256(resolveLinks(path.resolve(file))));
}

export const refuseReplacement: ApproveReplacement = (_, loss) =>
  Promise.reject(new InputError(`${loss} Choose another name.`));

function statFile(file: string): BigIntStats | undefined {
  try {
    return statSync(file, { bigint: true });
  } catch {
    return undefined;
  }
}

function stampFile({ ino, size, mtimeNs }: BigIntStats): string {
  return [ino, size, mtimeNs].join();
}

function checkWritable(file: string): void {
  let folder = path.dirname(path.resolve(file));
  while (!existsSync(folder) && folder !== path.dirname(folder)) folder = path.dirname(folder);
  if (!isFolder(folder)) throw new InputError(`Cannot write ${file}: ${folder} is not a folder.`);
  try {
    accessSync(folder, constants.W_OK);
  } catch (error) {
    throw writeFailure(file, error);
  }
}
