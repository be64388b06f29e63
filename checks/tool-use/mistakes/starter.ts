// Points at the lines that the starter and the handout mark as the next to change, while they are still there.
import { type Explanation, type Finding, placeOf, type WithSource } from 'toolgrade/authoring';
import { explainRedefinition, misspeltFieldHint, withExplanation } from 'toolgrade/diagnoses';
import type { ToolSchema } from '../reading/schemas.ts';

const STEP_THREE_MARKER = /^\s*return (""|\{ answer: (''|""),).*Step 3 replaces this line/;

/** Moves a finding about a round-trip that stopped early to the `return` that step 2 of the handout ends with. */
export const atStepThreeMarker = (finding: Finding | undefined): Finding | undefined =>
  finding &&
  withExplanation(finding, finding.run, (run) => {
    const where = placeOf(run, STEP_THREE_MARKER);
    if (!where || misspeltFieldHint(run, 'tool_calls')) return undefined;
    const hint =
      "The model asked for a tool, and the function ends at step 2's return, so nothing below this line runs. Put step 3's code in place of this line.";
    return { where, hint };
  });

/** Points at the starter's empty schema, or at the TODO that stands above it. */
export function explainEmptySchema(seen: WithSource<ToolSchema>): Partial<Explanation> {
  const lines = seen.source(seen.file).split('\n'); // `placeOf` passes over comments.
  const line = 1 + lines.findIndex((text) => seen.tool.todo.test(text));
  return explainRedefinition(seen, seen.symbol) ?? { where: line > 0 ? { file: seen.file, line } : undefined };
}
