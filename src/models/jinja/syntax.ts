/** The tree that `@huggingface/jinja` parses a template into. The library exports no types for it. */
import { Template } from "@huggingface/jinja";

export interface Identifier {
  readonly type: "Identifier";
  readonly value: string;
}

export interface Call {
  readonly type: "CallExpression";
  readonly callee: Expression;
  readonly args: readonly Argument[];
}

interface Keyword {
  readonly type: "KeywordArgumentExpression";
  readonly key: Identifier;
  readonly value: Expression;
}

interface Slice {
  readonly type: "SliceExpression";
  readonly start?: Expression;
  readonly stop?: Expression;
  readonly step?: Expression;
}

export interface Member {
  readonly type: "MemberExpression";
  readonly object: Expression;
  readonly property: Expression | Slice;
  readonly computed: boolean;
}

export type Parameter = Identifier | Keyword;
export type Argument =
  | Expression
  | Keyword
  | { type: "SpreadExpression"; argument: Expression }
  | { type: "KeywordSpreadExpression"; argument: Expression };

export type Expression =
  | Identifier
  | Call
  | Member
  | { type: "StringLiteral"; value: string }
  | { type: "IntegerLiteral" | "FloatLiteral"; value: number }
  | { type: "ArrayLiteral" | "TupleLiteral"; value: readonly Expression[] }
  | { type: "ObjectLiteral"; value: ReadonlyMap<Expression, Expression> }
  | { type: "UnaryExpression"; operator: { value: string }; argument: Expression }
  | { type: "BinaryExpression"; operator: { value: string }; left: Expression; right: Expression }
  | { type: "FilterExpression"; operand: Expression; filter: Identifier | Call }
  | { type: "TestExpression"; operand: Expression; negate: boolean; test: Identifier }
  | { type: "SelectExpression"; lhs: Expression; test: Expression }
  | { type: "Ternary"; condition: Expression; trueExpr: Expression; falseExpr: Expression };

export interface Loop {
  readonly type: "For";
  readonly loopvar: Expression;
  readonly iterable: Expression;
  readonly body: Block;
  readonly defaultBlock: Block;
}

type Statement =
  | Expression
  | Loop
  | { type: "If"; test: Expression; body: Block; alternate: Block }
  | { type: "Set"; assignee: Expression; value: Expression | null; body: Block }
  | { type: "Macro"; name: Identifier; args: readonly Parameter[]; body: Block }
  | { type: "CallStatement"; call: Call; callerArgs: readonly Parameter[] | null; body: Block }
  | { type: "FilterStatement"; filter: Identifier | Call; body: Block }
  | { type: "Break" | "Continue" | "Comment" };

export type Block = readonly Statement[];

export function parseTemplate(source: string): Block {
  // Jinja reads every line ending as a line feed.
  return (new Template(source.replace(/\r\n?/g, "\n")).parsed as unknown as { body: Block }).body;
}
