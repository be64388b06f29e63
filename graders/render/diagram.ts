import { clip } from '../../checks/diagnoses/show.ts';
import type { Trip } from '../evidence/evidence.ts';
import type { CheckResult } from '../result/result.ts';
import { codeBlock, mermaidText } from './escape.ts';
import { tellAnswer, tellCall, tellRequest, tellResult } from './story.ts';

const MOST_EXCHANGES = 4;
const MOST_TOOL_RUNS = 4;

/** The learner's own round-trip as a Mermaid sequence diagram, marked where `failure` says that it broke. */
export function diagram({ exchanges, toolRuns, answer }: Trip, failure?: CheckResult): string {
  const arrow = (line: string, text: string): string => `${line}: ${mermaidText(text)}`;
  const runsAfter = (requests: number): string[] =>
    toolRuns
      .filter(({ after }) => after === requests)
      .slice(0, MOST_TOOL_RUNS)
      .flatMap((run) => [arrow('Code->>Tool', tellCall(run)), arrow('Tool-->>Code', tellResult(run))]);

  // Three groups an exchange: the request, its answer, and the tools that then ran.
  const groups = exchanges
    .slice(0, MOST_EXCHANGES)
    .flatMap((exchange, index) => [
      [arrow('Code->>Model', tellRequest(exchange, index === 0))],
      [arrow(exchange.answer.kind === 'reply' ? 'Model-->>Code' : 'Model--xCode', tellAnswer(exchange))],
      runsAfter(index + 1),
    ]);
  if (exchanges.length > MOST_EXCHANGES)
    groups.push([`Note over Code,Model: ${exchanges.length - MOST_EXCHANGES} more requests`]);
  if (typeof answer === 'string')
    groups.push([arrow('Note over Code', `answer = ${clip(answer.trim().split('\n').at(-1) ?? '', 80)}`)]);
  if (failure) {
    const after = { 1: 1, 2: 2, 3: failure.id === 'tool-run' ? 3 : 4, 4: groups.length }[failure.step ?? 4];
    const note = arrow('Note over Code,Model', `It broke here. ${clip(failure.message ?? '', 100)}`);
    groups.splice(after, 0, ['rect rgba(255, 0, 0, 0.15)', note, 'end']);
  }
  const cast = ['participant Tool as Registry', 'participant Code as Your code', 'participant Model'];
  const lines = [...cast, ...runsAfter(0), ...groups.flat()];
  return codeBlock(['sequenceDiagram', ...lines.map((line) => `  ${line}`)].join('\n'), 'mermaid');
}
