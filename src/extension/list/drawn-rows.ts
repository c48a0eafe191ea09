import { isDeepStrictEqual } from "node:util";
import type { ListedTrace } from "../../protocol/files";

type Rows = readonly ListedTrace[];

/**
 * The rows that the Traces view has been given. While VS Code draws a whole tree again, it cannot say which row a
 * menu was opened on. Scores come several times a second, so only the rows that they change are drawn again.
 */
export class DrawnRows {
  private readonly ranges = new Map<number, Promise<Rows>>();

  /** @param from The place in the list of the first row. */
  add(from: number, rows: Promise<Rows>): Promise<Rows> {
    this.ranges.set(from, rows);
    return rows;
  }

  clear(): void {
    this.ranges.clear();
  }

  /**
   * Updates the rows in place, as VS Code knows them by identity, and returns those that changed.
   * Undefined where rows have come, gone or moved.
   */
  async update(fetchRows: (from: number) => Promise<Rows>): Promise<ListedTrace[] | undefined> {
    const changed: ListedTrace[] = [];
    for (const [from, drawn] of this.ranges) {
      const [rows, fresh] = await Promise.all([drawn, fetchRows(from)]);
      if (rows.length !== fresh.length || rows.some(({ page }, at) => page !== fresh[at].page)) return undefined;
      for (const [at, row] of rows.entries()) {
        if (isDeepStrictEqual({ score: undefined, ...row }, { score: undefined, ...fresh[at] })) continue;
        changed.push(Object.assign(row, { score: undefined }, fresh[at]));
      }
    }
    return changed;
  }
}
