import { userInfo } from "node:os";
import type { HitStatus } from "../../protocol/hits";
import { amend } from "../../review/amend-vote";
import { requireHit } from "../../review/hits/hits-file";
import { computeTriage, findLabel } from "../../review/hits/triage";
import { appendVotes } from "../../review/logs";
import { readReview } from "../../review/review";
import { InputError, UsageError } from "../../store/errors";
import { defineOperation } from "../operation";
import { openHits } from "../shared/triage";
import { type MarkedHits, spec } from "./spec";
import { view } from "./view";

export const markHits = defineOperation(spec, view, async (session, input, task): Promise<MarkedHits> => {
  const { file, confirm = [], reject = [], reopen = [], note, rater = userInfo().username } = input;
  const statuses = new Map<string, HitStatus>();
  for (const [status, ids] of [
    ["confirmed", confirm],
    ["rejected", reject],
    ["open", reopen],
  ] as const)
    for (const id of ids) {
      if ((statuses.get(id) ?? status) !== status) throw new UsageError(`The hit "${id}" is marked in two ways.`);
      statuses.set(id, status);
    }

  const hits = await openHits(session, input, task);
  const { dataset, traces, review } = hits;
  const votes = [...statuses].map(([id, status]) => {
    const at = dataset.items.findIndex((item) => item.id === id);
    if (at < 0) throw new InputError(`${file}: no hit has the id "${id}".`);
    requireHit(traces[at], file);
    const amendment = { label: findLabel(status, hits), note };
    return amend(review.tally.votes, { rater, isAdjudicator: true }, dataset.items[at], amendment, true);
  });
  if (votes.length > 0) await appendVotes(review.folder, votes);
  return { ...computeTriage({ ...hits, review: await readReview(dataset) }), marked: [...statuses.keys()] };
});
