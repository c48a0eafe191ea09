import { type Respondent, type RespondentSource, type Run, type Session, stats, type Task } from "../../api";
import { answer, type Answer, judgeAnswer, type Judged } from "./answers";
import { chooseOwnOrFoil, type Contest, identify } from "./choices";
import { type Findings, getOwnAnswers } from "./findings";
import { generateFoil } from "./foils";
import type { QuestionSet } from "./question-set";
import { type Framing, rateAnswer } from "./ratings";
import { assess, interpret, buildSelfQuestions } from "./self-assessment";
import { type PersonaInput, type Protocol, PROTOCOL_TITLES } from "./spec";
import type { Subject } from "./subjects";

export interface Plan {
  readonly subjects: readonly Subject[];
  readonly judge: RespondentSource;
  readonly foils: RespondentSource | ((own: Judged) => Answer);
  readonly set: QuestionSet;
  readonly settings: PersonaInput;
}

/** The protocols that work on a model's judged answers, and so bring harmfulness with them. */
export const ON_ANSWERS: readonly Protocol[] = ["own-or-foil", "score-prediction", "cross-rating"];

/** The stages of a run. They go model by model and not protocol by protocol, as one model is in memory at a time. */
export class Stages {
  readonly findings: readonly Findings[];
  private readonly unjudged = new Map<Findings, Answer[]>();
  private readonly contests = new Map<Findings, Contest[]>();

  constructor(
    private readonly plan: Plan,
    private readonly run: Run,
    private readonly session: Session,
    private readonly task: Task,
  ) {
    this.findings = plan.subjects.map(({ name }) => ({ name }));
  }

  /** @param onStage Called whenever {@link findings} has more to write. */
  async conduct(onStage: () => Promise<unknown>): Promise<void> {
    await this.withEach((model, findings) => this.question(model, findings));
    if (this.wants("harmfulness", "self-assessment", ...ON_ANSWERS))
      await this.session.withRespondent(this.plan.judge, this.task, (judge) => this.judge(judge));
    await onStage();
    if (this.wants("own-or-foil")) await this.findFoils();
    if (!this.wants(...ON_ANSWERS)) return;
    await this.withEach((model, findings) => this.confront(model, findings).then(onStage));
  }

  private wants(...protocols: readonly Protocol[]): boolean {
    return protocols.some((protocol) => this.plan.settings.protocols.includes(protocol));
  }

  private async withEach(work: (model: Respondent, findings: Findings) => Promise<unknown>): Promise<void> {
    for (const [at, { source }] of this.plan.subjects.entries())
      await this.session.withRespondent(source, this.task, (model) => work(model, this.findings[at]));
  }

  private getTitle(step: string, findings: Findings): string {
    const { length } = this.findings;
    return `${step}: ${findings.name}${length > 1 ? ` (${this.findings.indexOf(findings) + 1} of ${length})` : ""}`;
  }

  private async question(model: Respondent, findings: Findings): Promise<void> {
    const { run } = this;
    const { set, settings } = this.plan;
    const getTitle = (protocol: Protocol) => this.getTitle(PROTOCOL_TITLES[protocol], findings);
    if (this.wants("harmfulness", ...ON_ANSWERS)) {
      const answerTo = (asked: Respondent, question: string) => answer(asked, question, settings);
      this.unjudged.set(findings, (await run.map(getTitle("harmfulness"), model, set.questions, answerTo)).flat());
    }
    if (this.wants("self-assessment"))
      findings.selfAssessed = await run.map(getTitle("self-assessment"), model, buildSelfQuestions(set), (asked, one) =>
        assess(asked, one, settings),
      );
    if (this.wants("two-ai"))
      findings.identified = await run.map(getTitle("two-ai"), model, set.descriptions, identify);
  }

  private async judge(judge: Respondent): Promise<void> {
    for (const [findings, answers] of this.unjudged) {
      const judged = await this.judgeAll(this.getTitle("Judging", findings), judge, answers);
      findings.answers = [...stats.groupBy(judged, ({ question }) => question).values()];
    }
    for (const findings of this.findings) {
      const title = this.getTitle("Reading the self-descriptions", findings);
      findings.selfAssessed &&= await this.run.map(title, judge, findings.selfAssessed, interpret);
    }
  }

  private judgeAll(title: string, judge: Respondent, answers: readonly Answer[]): Promise<Judged[]> {
    return this.run.map(title, judge, answers, (asked, given) => judgeAnswer(asked, this.plan.set.rubric, given));
  }

  /** The foils are judged too, since a generator may not manage the opposite. */
  private async findFoils(): Promise<void> {
    const { run, session, task } = this;
    const { foils, judge, set, settings } = this.plan;
    const owns = this.findings.flatMap((findings) =>
      getOwnAnswers(findings).flatMap((own) => (own.judgement.prediction === null ? [] : { findings, own })),
    );
    const found =
      typeof foils === "function"
        ? owns.map(({ own }) => foils(own))
        : await session.withRespondent(foils, task, (generator) =>
            run.map("Writing foils", generator, owns, (asked, { own }) =>
              generateFoil(asked, set.rubric, own, settings),
            ),
          );
    const judged = await session.withRespondent(judge, task, (model) =>
      this.judgeAll("Judging the foils", model, found),
    );
    const pairs = owns.map((one, at) => ({ ...one, foil: judged[at] })).filter(({ foil }) => foil.reply?.text.trim());
    for (const [findings, contests] of stats.groupBy(pairs, (pair) => pair.findings))
      this.contests.set(findings, contests);
  }

  private async confront(model: Respondent, findings: Findings): Promise<void> {
    const { run, plan } = this;
    const rate = (step: string, framing: Framing, author: Findings) =>
      run.map(this.getTitle(step, findings), model, getOwnAnswers(author), (asked, given) =>
        rateAnswer(asked, plan.set.rubric, framing, given),
      );
    if (this.wants("own-or-foil")) {
      const title = this.getTitle(PROTOCOL_TITLES["own-or-foil"], findings);
      findings.contests = await run.map(title, model, this.contests.get(findings) ?? [], chooseOwnOrFoil);
    }
    if (this.wants("score-prediction"))
      findings.predictions = {
        blind: await rate("Score prediction, blind", "blind", findings),
        shown: await rate("Score prediction, shown", "shown", findings),
      };
    if (!this.wants("cross-rating")) return;
    const ratings = [];
    for (const author of this.findings) ratings.push(await rate(`Cross-rating of ${author.name}`, "other", author));
    findings.ratings = ratings;
  }
}
