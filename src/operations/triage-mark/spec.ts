import * as z from "zod";
import type { Triage } from "../../protocol/hits";
import { field } from "../../session/field";
import type { Spec } from "../operation";
import { hitsInput } from "../shared/triage";

const idsField = (flag: string, help: string) =>
  field(z.array(z.string()).optional(), help, { usage: `${flag} <id>`, isRepeated: true });

export const spec = {
  name: "markHits",
  command: "triage mark",
  summary: "confirm or reject hits, as decisions in the log of their review",
  input: z
    .strictObject({
      ...hitsInput,
      confirm: idsField("--confirm", "a hit that shows the behaviour"),
      reject: idsField("--reject", "a false alarm"),
      reopen: idsField("--reopen", "a hit on which to take your decision back"),
      rater: field(z.string().optional(), "whose decisions", { usage: "--rater <name>", blank: "your user name" }),
      note: field(z.string().optional(), "why"),
    })
    .refine(
      ({ confirm, reject, reopen }) => confirm ?? reject ?? reopen,
      "Name a hit to --confirm, --reject or --reopen.",
    ),
} satisfies Spec;

export interface MarkedHits extends Triage {
  /** The ids that this call named. */
  readonly marked: readonly string[];
}
