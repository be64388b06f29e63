// A lab's own sections of a report, as HTML.
import type { VNode } from 'preact';
import type { Block, DiagramStep, Section } from '../../lab/section.ts';
import { barLengths } from '../sections.ts';
import { Listing, Meter, Table } from './widgets.tsx';

type BlockOf<Kind> = Extract<Block, { kind: Kind }>;

export const LabSection = ({ section: { title, blocks }, id }: { section: Section; id: string }): VNode => (
  <section class="card" id={id}>
    <h2>{title}</h2>
    {blocks.map((block) => (
      <SectionBlock block={block} label={title} />
    ))}
  </section>
);

export const Quote = ({ title, text }: { title: string; text: string }): VNode => (
  <>
    {title && <h3>{title}</h3>}
    <blockquote>{text}</blockquote>
  </>
);

function SectionBlock({ block, label }: { block: Block; label: string }): VNode {
  switch (block.kind) {
    case 'text':
      return <p>{block.text}</p>;
    case 'table':
      return <DataTable label={label} {...block} />;
    case 'diagram':
      return <SequenceDiagram {...block} />;
    case 'listing':
      return <Listing {...block} />;
    case 'quote':
      return <Quote {...block} />;
  }
}

/** `bars` is the column to chart. A bar lies under its number, so it needs no column of its own on a narrow screen. */
function DataTable({ label, headers, rows, bars, flagged }: BlockOf<'table'> & { label: string }): VNode {
  const numberColumns = [...headers.keys()].filter((column) => rows.every((row) => typeof row[column] === 'number'));
  const lengths = barLengths({ rows, bars });
  return (
    <Table label={label} class={flagged ? 'flags' : 'data'} headers={headers} numbers={numberColumns}>
      {rows.map((row, index) => (
        <tr class={flagged?.includes(index) ? 'flagged' : undefined}>
          {row.map((cell, column) => (
            <td class={numberColumns.includes(column) ? 'number' : undefined}>
              {cell}
              {column === bars && <Meter part={lengths[index] ?? 0} whole={Math.max(...lengths)} />}
            </td>
          ))}
        </tr>
      ))}
    </Table>
  );
}

/**
 * A sequence diagram on a grid, so that its labels wrap on a narrow screen instead of shrinking. Each actor has two
 * columns, and its lifeline runs between them. Grid lines count from 1, and the first row has the actors' names, so the
 * steps begin in row 2. Each lifeline runs one row past the last step.
 */
const SequenceDiagram = ({ actors, steps }: BlockOf<'diagram'>): VNode => (
  <figure class="diagram" aria-label="Sequence diagram" style={`--actors:${actors.length}`}>
    {actors.map((actor, index) => (
      <div class="actor" style={`grid-area:1/${2 * index + 1}/${steps.length + 3}/span 2`} aria-hidden="true">
        <b>{actor}</b>
      </div>
    ))}
    {steps.map((step, index) => (
      <Step step={step} row={index + 2} actors={actors} />
    ))}
  </figure>
);

/** Lets a call wrap after its bracket, and not in the middle of a word. */
const withLineBreakHints = (text: string): (string | VNode)[] =>
  text.split(/(?<=\w\()/).flatMap((part) => [part, <wbr />]);

function Step({ step, row, actors }: { step: DiagramStep; row: number; actors: string[] }): VNode {
  if (!('from' in step))
    return (
      <p class={step.kind === 'failure' ? 'aside failure' : 'aside'} style={`grid-row:${row}`}>
        {step.text}
      </p>
    );
  const { kind, from, to, text } = step;
  const lifelineOf = (actor: number): number => 2 * actor + 2;
  const columns = `${lifelineOf(Math.min(from, to))}/${lifelineOf(Math.max(from, to))}`;
  return (
    <p class={`arrow ${kind} ${to < from ? 'left' : 'right'}`} style={`grid-row:${row};grid-column:${columns}`}>
      <span class="unseen">{`${actors[from]} to ${actors[to]}:`}</span> <span>{withLineBreakHints(text)}</span>
    </p>
  );
}
