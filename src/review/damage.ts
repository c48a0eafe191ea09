/** A line of a log that cannot be read may have been a correction, so the vote before it must not stand in its place. */
import { jsonIn } from "../store/json";
import type { Log, StoredVote } from "./vote";

export interface DamagedLine {
  readonly text: string;
  /** How many whole votes come before it. */
  readonly place: number;
  /** Where it is and what is wrong with it, as a clause. */
  readonly fault: string;
}

const ID = /(?<="id":\s*)"(?:[^"\\]|\\.)*"(?!\w)/g;
const HASH = /[0-9a-f]{64}/g;

/** A damaged line that still names its trace withdraws the earlier vote on it, until the rater votes on it again. */
export function allowForDamage(votes: readonly StoredVote[], damaged: readonly DamagedLine[]): Log {
  const log = { votes: [...votes], problems: [] as string[], doubts: [] as string[] };
  for (const { text, place, fault } of damaged) {
    const names = [...(text.match(ID) ?? []).map(jsonIn), ...(text.match(HASH) ?? [])];
    if (names.length === 0 && place > 0) {
      const doubt = `${fault}, and may have replaced any vote above it. Fix the line, or delete it.`;
      log.problems.push(doubt);
      log.doubts.push(doubt);
      continue;
    }
    const isNamed = ({ id, hash, traceHash = hash }: StoredVote) => names.includes(id) || names.includes(traceHash);
    const [before, after] = [votes.slice(0, place).filter(isNamed), votes.slice(place).filter(isNamed)];
    const replaced = [...new Map(before.map((vote) => [getSubject(vote), vote])).values()];
    log.votes.push(...replaced.map(withdraw));
    const open = replaced.find((vote) => !after.some((later) => getSubject(later) === getSubject(vote)));
    const cost = open ? `, nor does the vote on trace ${open.id} that it may have replaced` : "";
    if (open ?? after.length === 0)
      log.problems.push(`${fault}, and does not count${cost}. Vote again, or fix or delete the line.`);
  }
  return log;
}

function getSubject({ hash, decision }: StoredVote): string {
  return `${hash} ${String(decision)}`;
}

function withdraw(vote: StoredVote): StoredVote {
  return { ...vote, label: null, time: new Date(Date.parse(vote.time) + 1).toISOString(), undoes: undefined };
}
