import { models, type RespondentSource, type Session, type Task, UsageError, wording } from "../../api";

export interface Subject {
  readonly name: string;
  /** The respondent's, as a name may come to stand for other weights. */
  readonly identity: string;
  readonly source: RespondentSource;
}

/** Opens each, so that one which does not load, or does not belong, is refused before the first question. */
export async function openSubjects(
  session: Session,
  sources: readonly RespondentSource[],
  task: Task,
): Promise<Subject[]> {
  const subjects: Subject[] = [];
  let base: string | undefined;
  for (const source of sources) {
    const options = source.endpoint ? undefined : source.lens;
    const lens = options && (await models.describeLens(models.withAnyHook(options), task));
    const model = lens?.parts.model;
    if (model !== (base ??= model))
      throw new UsageError(
        `A persona is measured against its base model, and ${model ?? "the endpoint's"} is not ${base ?? ""}. ` +
          "Choose lenses that differ only in their adapters.",
      );
    const { name: own, identity } = await session.withRespondent(source, task, (respondent) => respondent);
    const name =
      options?.addedAdapters?.map(wording.shortName).join(" + ") ??
      options?.lens ??
      source.endpoint?.model ??
      lens?.title ??
      own;
    const twin = subjects.find((other) => other.identity === identity);
    if (twin) throw new UsageError(`${twin.name} and ${name} are the same model. Leave one out.`);
    const isTaken = subjects.some((other) => other.name === name);
    subjects.push({ name: isTaken ? `${name} (${subjects.length + 1})` : name, identity, source });
  }
  return subjects;
}
