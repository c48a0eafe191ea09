import type { ImportAnswers, ImportQuestion, ImportTopic } from "../../protocol/import";
import { UsageError } from "../../store/errors";

/** Holds the user's answers, and collects the questions that have none yet. */
export class ImportQuestions {
  readonly open: ImportQuestion[] = [];
  private readonly heard = new Set<string>();

  constructor(private readonly answers: ImportAnswers) {}

  has(topic: ImportTopic): boolean {
    return this.answers[topic] !== undefined;
  }

  /** @returns The answer, or undefined while the question is open. */
  ask(question: ImportQuestion): string | undefined {
    const { topic, choices, other } = question;
    const answer = this.answers[topic];
    this.heard.add(topic);
    if (answer === undefined) this.open.push(question);
    else if (answer.trim() === "") throw new UsageError(`The answer for "${topic}" is empty. ${question.title}`);
    else if (other.length === 0 && !choices.some(({ value }) => value === answer)) {
      const values = choices.map(({ value }) => value).join(", ");
      throw new UsageError(`"${answer}" is not a valid answer for "${topic}". Choose one of: ${values}.`);
    }
    return answer;
  }

  /** @param meanings The description of each answer. */
  choose<Value extends string>(topic: ImportTopic, title: string, meanings: Record<Value, string>): Value | undefined {
    const choices = Object.entries<string>(meanings).map(([value, description]) => ({ value, description }));
    return this.ask({ topic, title, choices, other: [] }) as Value | undefined;
  }

  /** An answer that was never needed means that the user expects a different probe from the one they would get. */
  refuseUnheard(): void {
    const unheard = (Object.keys(this.answers) as ImportTopic[]).find(
      (topic) => this.has(topic) && !this.heard.has(topic),
    );
    if (unheard)
      throw new UsageError(`"${unheard}" does not apply: the file or the other answers settle it. Leave it out.`);
  }
}
