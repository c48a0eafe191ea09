/**
 * Runs a parsed template as Jinja does in Python, on strings that keep their origins. The parser's own interpreter has
 * plain strings, so it could not say which characters of its output are a trace's, and it prints and compares values
 * as JavaScript does.
 */
import { applyFilter, applyTest } from "./filters";
import { GLOBALS } from "./globals";
import { toText } from "./json";
import { getAttribute, getItem, getSlice } from "./methods";
import { OPERATORS } from "./operators";
import type { Argument, Block, Call, Expression, Identifier, Loop, Member, Parameter } from "./syntax";
import { Text } from "./text";
import {
  type Callable,
  Dict,
  expectDict,
  expectText,
  isTruthy,
  makeFloat,
  Namespace,
  refuse,
  toList,
  type Value,
} from "./values";

class Scope extends Map<string, Value> {
  constructor(
    private readonly parent?: Scope,
    variables?: Readonly<Record<string, Value>>,
  ) {
    super(variables && Object.entries(variables));
  }

  find(name: string): Value {
    return this.has(name) ? this.get(name) : this.parent?.find(name);
  }
}

export function runTemplate(template: Block, variables: Readonly<Record<string, Value>>): Text {
  return capture(template, new Scope(undefined, { ...variables, ...GLOBALS }));
}

function capture(block: Block, scope: Scope): Text {
  const output: Text[] = [];
  run(block, scope, output);
  return Text.join(output);
}

/** @returns The statement that left the block early, if one did. */
function run(block: Block, scope: Scope, output: Text[]): "Break" | "Continue" | undefined {
  for (const node of block)
    switch (node.type) {
      case "Break":
      case "Continue":
        return node.type;
      case "Comment":
        break;
      case "If": {
        const exit = run(isTruthy(evaluate(node.test, scope)) ? node.body : node.alternate, scope, output);
        if (exit) return exit;
        break;
      }
      case "For":
        runLoop(node, scope, output);
        break;
      case "Set":
        assign(node.assignee, node.value ? evaluate(node.value, scope) : capture(node.body, new Scope(scope)), scope);
        break;
      case "Macro":
        scope.set(node.name.value, defineMacro(node.args, node.body, scope));
        break;
      case "CallStatement":
        output.push(toText(call(node.call, scope, { caller: defineMacro(node.callerArgs ?? [], node.body, scope) })));
        break;
      case "FilterStatement":
        output.push(toText(filter(capture(node.body, new Scope(scope)), node.filter, scope)));
        break;
      default:
        output.push(toText(evaluate(node, scope)));
    }
  return undefined;
}

/** What one round sets is gone in the next. */
function runLoop({ loopvar, iterable, body, defaultBlock }: Loop, scope: Scope, output: Text[]): void {
  const enter = (item: Value) => {
    const inner = new Scope(scope);
    assign(loopvar, item, inner);
    return inner;
  };
  const items =
    iterable.type === "SelectExpression"
      ? toList(evaluate(iterable.lhs, scope)).filter((item) => isTruthy(evaluate(iterable.test, enter(item))))
      : toList(evaluate(iterable, scope));
  const { length } = items;
  if (length === 0) run(defaultBlock, new Scope(scope), output);
  const loop = new Namespace([["length", length]]);
  for (const [index, item] of items.entries()) {
    loop.set("index", index + 1).set("index0", index);
    loop.set("revindex", length - index).set("revindex0", length - index - 1);
    loop.set("first", index === 0).set("last", index === length - 1);
    loop.set("previtem", items[index - 1]).set("nextitem", items[index + 1]);
    const start = output.length;
    const exit = run(body, enter(item).set("loop", loop), output);
    if (item instanceof Dict && item.mark && output.length > start) output.splice(start, 0, new Text([item.mark]));
    if (exit === "Break") break;
  }
}

function assign(target: Expression, value: Value, scope: Scope): void {
  if (target.type === "Identifier") scope.set(target.value, value);
  else if (target.type === "TupleLiteral") {
    const items = toList(value);
    if (items.length !== target.value.length) refuse(value, `${target.value.length} values`);
    target.value.forEach((part, index) => assign(part, items[index], scope));
  } else if (target.type === "MemberExpression" && target.property.type === "Identifier") {
    const object = evaluate(target.object, scope);
    (object instanceof Namespace ? object : refuse(object, "a namespace")).set(target.property.value, value);
  } else throw new Error("it assigns to something that is not a variable");
}

function defineMacro(parameters: readonly Parameter[], body: Block, scope: Scope): Callable {
  return (positional, keywords) => {
    const inner = new Scope(scope, { caller: keywords.caller });
    parameters.forEach((parameter, index) => {
      const name = parameter.type === "Identifier" ? parameter.value : parameter.key.value;
      if (index < positional.length) inner.set(name, positional[index]);
      else if (Object.hasOwn(keywords, name)) inner.set(name, keywords[name]);
      else inner.set(name, parameter.type === "Identifier" ? undefined : evaluate(parameter.value, inner));
    });
    return capture(body, inner);
  };
}

function evaluate(node: Expression, scope: Scope): Value {
  switch (node.type) {
    case "Identifier":
      return scope.find(node.value);
    case "StringLiteral":
      return Text.of(node.value);
    case "IntegerLiteral":
      return node.value;
    case "FloatLiteral":
      return makeFloat(node.value);
    case "ArrayLiteral":
    case "TupleLiteral":
      return node.value.map((item) => evaluate(item, scope));
    case "ObjectLiteral":
      return new Dict([...node.value].map(([key, value]) => [evaluate(key, scope), evaluate(value, scope)]));
    case "MemberExpression":
      return getMember(node, scope);
    case "CallExpression":
      return call(node, scope);
    case "FilterExpression":
      return filter(evaluate(node.operand, scope), node.filter, scope);
    case "TestExpression":
      return applyTest(node.test.value, evaluate(node.operand, scope)) !== node.negate;
    case "SelectExpression":
      return isTruthy(evaluate(node.test, scope)) ? evaluate(node.lhs, scope) : undefined;
    case "Ternary":
      return evaluate(isTruthy(evaluate(node.condition, scope)) ? node.trueExpr : node.falseExpr, scope);
    case "UnaryExpression": {
      const operand = evaluate(node.argument, scope);
      return node.operator.value === "not" ? !isTruthy(operand) : OPERATORS[node.operator.value](0, operand);
    }
    case "BinaryExpression": {
      const [left, operator] = [evaluate(node.left, scope), node.operator.value];
      if (operator !== "and" && operator !== "or") return OPERATORS[operator](left, evaluate(node.right, scope));
      return isTruthy(left) === (operator === "and") ? evaluate(node.right, scope) : left;
    }
  }
}

function getMember({ object: owner, property, computed }: Member, scope: Scope): Value {
  const object = evaluate(owner, scope);
  if (property.type === "SliceExpression") {
    const bounds = [property.start, property.stop, property.step].map((bound) => bound && evaluate(bound, scope));
    return getSlice(object, bounds);
  }
  return !computed && property.type === "Identifier"
    ? getAttribute(object, property.value)
    : getItem(object, evaluate(property, scope));
}

function call({ callee, args }: Call, scope: Scope, more: Readonly<Record<string, Value>> = {}): Value {
  const callable = evaluate(callee, scope);
  const [positional, keywords] = evaluateArguments(args, scope);
  return typeof callable === "function"
    ? callable(positional, { ...keywords, ...more })
    : refuse(callable, "a function");
}

function filter(value: Value, node: Identifier | Call, scope: Scope): Value {
  if (node.type === "Identifier") return applyFilter(node.value, value);
  const name = node.callee.type === "Identifier" ? node.callee.value : "";
  return applyFilter(name, value, ...evaluateArguments(node.args, scope));
}

function evaluateArguments(nodes: readonly Argument[], scope: Scope): Parameters<Callable> {
  const positional: Value[] = [];
  const keywords: [string, Value][] = [];
  for (const node of nodes) {
    if (node.type === "KeywordArgumentExpression") keywords.push([node.key.value, evaluate(node.value, scope)]);
    else if (node.type === "SpreadExpression") positional.push(...toList(evaluate(node.argument, scope)));
    else if (node.type !== "KeywordSpreadExpression") positional.push(evaluate(node, scope));
    else
      for (const [key, value] of expectDict(evaluate(node.argument, scope)).items)
        keywords.push([expectText(key).value, value]);
  }
  return [positional, Object.fromEntries(keywords)];
}
