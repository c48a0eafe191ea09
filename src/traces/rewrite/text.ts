import { readContainerRows } from "../containers";
import type { Opening } from "../containers/container";
import { textContainer, type TextReader, UTF8_MARK } from "../containers/text";
import type { Rewriter, Rewriting } from "./rewriter";

/** Some text in place of the bytes between two offsets. */
export interface Splice {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

const BYTES_AT_A_TIME = 1 << 20;

/** All that the splices leave is copied byte for byte: metadata, comments, long integers, and rows that are broken. */
export function textRewriter(
  buildSplices: (reader: TextReader, opening: Opening, rewriting: Rewriting) => Iterable<Splice>,
): Rewriter {
  return async (rewriting) => {
    const { file, mapping, write } = rewriting;
    const copier = textContainer((reader, opening) => {
      let copied = reader.region.start;
      const copyUpTo = (end: number) => {
        for (; copied < end; copied = Math.min(copied + BYTES_AT_A_TIME, end))
          write(reader.slice(copied, Math.min(copied + BYTES_AT_A_TIME, end)));
      };
      if (copied === UTF8_MARK.length) write(UTF8_MARK);
      for (const { start, end, text } of buildSplices(reader, opening, rewriting)) {
        copyUpTo(start);
        write(text);
        copied = end;
      }
      copyUpTo(reader.region.end);
      return [];
    });
    await readContainerRows(file, mapping, copier).next();
  };
}
