import { Tensor } from "onnxruntime-node";
import { listAttentions, type Network, type Rotary } from "../../models/network";
import { chunkTableName, INPUT, tableName, WAVES } from "../graph/names";

type Maker = (start: number, end: number, batch: number) => Tensor;

/** Makes the inputs that tell the graph where a chunk lies in its sequence. */
export class Positions {
  private readonly makers = new Map<string, Maker>([
    [
      INPUT.positions,
      (start, end, batch) =>
        new Tensor(
          new Int32Array(batch * (end - start)).map((_, at) => start + (at % (end - start))),
          [batch, end - start],
        ),
    ],
    [INPUT.keyPositions, (_, end) => new Tensor(new Float32Array(end).map((_, at) => at))],
    [INPUT.pastLength, (start) => new Tensor(BigInt64Array.of(BigInt(start)))],
    [INPUT.lastPosition, (_, end, batch) => new Tensor(new Int32Array(batch).fill(end - 1))],
    [INPUT.totalLength, (_, end) => new Tensor(Int32Array.of(end))],
  ]);

  constructor(network: Network) {
    for (const { rotary } of listAttentions(network)) {
      if (!rotary) continue;
      const pairs = rotary.frequencies.length;
      for (const wave of WAVES) {
        const rows = growingTable(rotary, wave);
        this.makers.set(tableName(rotary, wave), (_, end) => new Tensor(rows(0, end), [end, pairs]));
        this.makers.set(
          chunkTableName(rotary, wave),
          (start, end) => new Tensor(rows(start, end), [end - start, 1, pairs]),
        );
      }
    }
  }

  /** @param wanted The graph's inputs. Each architecture and attention kernel takes only some. */
  feeds(wanted: readonly string[], start: number, end: number, batch: number): Record<string, Tensor> {
    return Object.fromEntries(
      [...this.makers].filter(([name]) => wanted.includes(name)).map(([name, make]) => [name, make(start, end, batch)]),
    );
  }
}

/** The angles are rounded to fp32 before their sine or cosine is taken, as in transformers. */
function growingTable(
  { frequencies, amplitude = 1 }: Rotary,
  wave: (typeof WAVES)[number],
): (start: number, end: number) => Float32Array {
  const pairs = frequencies.length;
  let table = new Float32Array();
  return (start, end) => {
    if (table.length < end * pairs) {
      table = new Float32Array(2 * end * pairs).map(
        (_, at) => amplitude * Math[wave](Math.fround(Math.floor(at / pairs) * frequencies[at % pairs])),
      );
    }
    return table.subarray(start * pairs, end * pairs);
  };
}
