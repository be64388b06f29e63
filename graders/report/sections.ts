// Renders the sections that a lab adds to the report (tables, diagrams and text), as Markdown or for a terminal.
import type { Block, DiagramStep, Section } from '../lab/section.ts';
import { codeBlock, markdownText, mermaidText, terminalText } from './escape.ts';
import { collapsibleMarkdown, joinMarkdownBlocks, markdownTable, textBar } from './markdown.ts';

type Table = Extract<Block, { kind: 'table' }>;

const MERMAID_ARROWS = { call: '->>', reply: '-->>', refusal: '--x' };
const BAR_WIDTH = 40;

/** The number that each cell of the column `bars` begins with, or 0 if it has none. */
export const barLengths = ({ rows, bars = -1 }: Pick<Table, 'rows' | 'bars'>): number[] =>
  rows.map((row) => Number.parseFloat(String(row[bars])) || 0);

/** A table's rows, each with a bar chart's bar appended if `bars` gives the column to chart. */
function rowsWithBars({ rows, bars }: Table): (string | number)[][] {
  if (bars === undefined) return rows;
  const lengths = barLengths({ rows, bars });
  return rows.map((row, index) => [...row, textBar(lengths[index] ?? 0, Math.max(...lengths), BAR_WIDTH)]);
}

function mermaidDiagram(actors: string[], steps: DiagramStep[]): string {
  const lines = steps.flatMap((step) => {
    const text = mermaidText(step.text);
    if ('from' in step) return `A${step.from}${MERMAID_ARROWS[step.kind]}A${step.to}: ${text}`;
    const remark = `Note over A0,A${actors.length - 1}: ${text}`;
    return step.kind === 'failure' ? ['rect rgba(255, 0, 0, 0.15)', remark, 'end'] : remark;
  });
  const participants = actors.map((actor, index) => `participant A${index} as ${mermaidText(actor)}`);
  return codeBlock(
    ['sequenceDiagram', ...[...participants, ...lines].map((line) => `  ${line}`)].join('\n'),
    'mermaid',
  );
}

function blockToMarkdown(block: Block): string {
  switch (block.kind) {
    case 'text':
      return markdownText(block.text);
    case 'diagram':
      return mermaidDiagram(block.actors, block.steps);
    case 'listing':
      return collapsibleMarkdown(block.title.replace(/[<&\n]/g, ' '), codeBlock(block.text));
    case 'quote':
      return `**${markdownText(block.title) || 'Question'}**\n\n> ${markdownText(block.text)}`;
    case 'table': {
      const isNumbers = (column: number): boolean => block.rows.every((row) => typeof row[column] === 'number');
      const headers = block.headers.map((header, column) => markdownText(header) + (isNumbers(column) ? ':' : ''));
      const cells = rowsWithBars(block).map((row, index) =>
        row.map((cell) => {
          if (typeof cell === 'number') return cell;
          return block.flagged?.includes(index) && cell.trim()
            ? `**${markdownText(cell.trim())}**`
            : markdownText(cell);
        }),
      );
      return markdownTable(block.bars === undefined ? headers : [...headers, ''], cells);
    }
  }
}

export const markdownSection = (section: Section): string =>
  joinMarkdownBlocks(`## ${markdownText(section.title)}`, ...section.blocks.map(blockToMarkdown));

function alignColumns(rows: (string | number)[][]): string {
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

export function terminalBlock(block: Block): string {
  if (block.kind === 'table') return alignColumns([block.headers, ...rowsWithBars(block)]);
  const lines = block.kind === 'diagram' ? block.steps.map(({ text }) => text) : block.text.split('\n');
  return [...('title' in block ? [block.title] : []), ...lines].map(terminalText).join('\n');
}
