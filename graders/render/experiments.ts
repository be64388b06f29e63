import type { Costs, Count } from '../explore/chatty.ts';
import { type Choice, type Comparison, ONE_WORD } from '../explore/descriptions.ts';
import { terminalText } from './escape.ts';
import { bar } from './markdown.ts';
import { tellCall } from './story.ts';

function columns(rows: (string | number)[][]): string {
  const cells = rows.map((row) => row.map((cell) => terminalText(String(cell))));
  const width = (column: number): number => Math.max(...cells.map((row) => row[column]?.length ?? 0));
  return cells
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(width(column)))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

export function renderDescriptions(comparisons: Comparison[]): string {
  const shown = ({ calls, areArgumentsRight }: Choice): string =>
    `${areArgumentsRight ? '✓' : '✗'} ${calls.map(tellCall).join(', ').slice(0, 45) || 'no tool'}`;
  const tally = (field: 'isToolRight' | 'areArgumentsRight'): number[] =>
    (['own', 'oneWord'] as const).map((side) => comparisons.filter((each) => each[side][field]).length);
  const outOf = (count: number): string => `${count} of ${comparisons.length}`;
  const [own = 0, oneWord = 0] = tally('areArgumentsRight');
  const finding =
    own === oneWord
      ? 'This model did as well with one word as with your description, on these questions.'
      : `${own > oneWord ? 'Your description' : 'The one word'} did better, by ${outOf(Math.abs(own - oneWord))} questions.`;
  const table = columns([
    ['Question', 'Your description', `"${ONE_WORD}"`],
    ...comparisons.map((each) => [each.question, shown(each.own), shown(each.oneWord)]),
    [],
    ['Right choice of tool', ...tally('isToolRight').map(outOf)],
    ['Right arguments too', outOf(own), outOf(oneWord)],
  ]);
  return `${table}\n\n${finding}`;
}

export function renderChatty({ bySize, byTurn }: Costs): string {
  const shown = ({ inputTokens, cappedBy }: Count): string =>
    `${inputTokens}${cappedBy ? ` (capped by a window of ${cappedBy})` : ''}`;
  const most = Math.max(...bySize.map(({ inputTokens }) => inputTokens));
  const extra = byTurn.map(({ lean, chatty }) => chatty.inputTokens - lean.inputTokens);
  return [
    columns([
      ['Noise (characters)', 'Input tokens'],
      ...bySize.map((count) => [count.noise, shown(count), bar(count.inputTokens, most, 40)]),
    ]),
    `The result stays in the conversation. With ${bySize.at(-1)?.noise} characters of noise:`,
    columns([
      ['Call', 'Lean', 'Chatty', 'Extra'],
      ...byTurn.map(({ lean, chatty }, turn) => [turn + 2, shown(lean), shown(chatty), extra[turn] ?? 0]),
    ]),
    `One chatty result cost ${extra.reduce((sum, each) => sum + each, 0)} extra input tokens over ${extra.length} calls.`,
  ].join('\n\n');
}
