import type { Fields } from "../fields";
import { isPositive } from "../labels";
import type { Mapping } from "../mapping";
import { splitLeaves, toFields } from "../shapes/other-fields";
import { firstFilled, USUAL_NAMES } from "../shapes/parts";
import { readLabels, readScalar } from "../shapes/row-labels";
import type { Trace, Turn } from "../trace";

/** A trace of a dump. Its turns are settled, so a mapping says only which fields are its label and group. */
export class DumpRow {
  constructor(
    readonly id: string,
    readonly turns: readonly Turn[],
    readonly fields: Fields,
    /** What an export's trace had in the file that it came from. */
    readonly exported: Partial<Pick<Trace, "positive" | "group">> = {},
  ) {}

  toTrace({ idField = "id", groupField, positive, negative, ...mapping }: Mapping): Trace {
    const { id, turns, fields, exported } = this;
    const labelField = mapping.labelField ?? firstFilled(fields, USUAL_NAMES.label);
    const [label] = readLabels(fields, labelField, 1);
    const { unread, details } = splitLeaves(fields, [labelField, idField]);
    const isAsExported = exported.positive !== undefined && !(positive ?? negative ?? mapping.labelField);
    return {
      ...{ id, turns, label },
      positive: isAsExported ? exported.positive : isPositive(label, positive, negative),
      fields: toFields([...unread, ...details]),
      group: groupField === undefined ? exported.group : readScalar(fields, groupField)?.toString(),
    };
  }
}
