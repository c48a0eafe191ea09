/** A trajectory in Harbor's Agent Trajectory Interchange Format. */
import { type Fields, isFields, toList, lookUp } from "../fields";

export function isTrajectory({ schema_version: version, steps, agent }: Fields): boolean {
  return (
    Array.isArray(steps) &&
    (typeof version === "string" ? version.startsWith("ATIF") : isFields(agent) && steps.some(isStep))
  );
}

export function isStep(value: unknown): boolean {
  return isFields(value) && "step_id" in value && "source" in value;
}

/** The trajectory as a plain row, and one more for each subagent's that it holds. */
export function rowsOfTrajectory(trajectory: Fields): Fields[] {
  const { steps, subagent_trajectories: subagents, ...rest } = trajectory;
  const row = { ...rest, id: rest.trajectory_id ?? rest.session_id, messages: toList(steps).flatMap(messagesOfStep) };
  return [row, ...toList(subagents).filter(isFields).flatMap(rowsOfTrajectory)];
}

function messagesOfStep(step: unknown): unknown[] {
  if (!isFields(step)) return [step];
  const { source, message, reasoning_content, tool_calls } = step;
  const results = toList(lookUp(step, "observation.results")).filter(isFields);
  return [
    { role: source, content: message, reasoning_content, tool_calls },
    ...results.map(({ content, source_call_id }) => ({ role: "tool", content, source_call_id })),
  ];
}
