// Points at the lines that the starter and the handout mark as the next to change, while they are still there.
import type { Explanation, Finding, Place, WithSource } from 'toolgrade/authoring';
import { explainRedefinition, misspeltFieldHint, withExplanation } from 'toolgrade/diagnoses';
import type { ToolSchema } from '../reading/schemas.ts';

const STEP_THREE_MARKER = /^\s*return (""|\{ answer: (''|""),).*Step 3 replaces this line/;

/** These limits keep the search quick in a huge file. */
const [MAX_LINES, MAX_LINE_LENGTH] = [2000, 200];

function markerLine({ file, source }: WithSource, marker: RegExp): Place | undefined {
  const lines = source(file).split('\n', MAX_LINES);
  const index = lines.findIndex((text) => marker.test(text.slice(0, MAX_LINE_LENGTH)));
  return index >= 0 ? { file, line: index + 1 } : undefined;
}

/** Moves a finding about a round-trip that stopped early to the `return` that step 2 of the handout ends with. */
export const atStepThreeMarker = (finding: Finding | undefined): Finding | undefined =>
  finding &&
  withExplanation(finding, finding.run, (run) => {
    const where = markerLine(run, STEP_THREE_MARKER);
    if (!where || misspeltFieldHint(run, 'tool_calls')) return undefined;
    const hint =
      "The model asked for a tool, and the function ends at step 2's return, so nothing below this line runs. Put step 3's code in place of this line.";
    return { where, hint };
  });

/** Points at the starter's empty schema, or at the TODO that stands above it. */
export const explainEmptySchema = (seen: WithSource<ToolSchema>): Partial<Explanation> =>
  explainRedefinition(seen, seen.symbol) ?? { where: markerLine(seen, seen.tool.todo) };
