// The class page's charts. They are plain lists and tables, so that screen readers can read them and they fit any width.
import type { VNode } from 'preact';
import { cssPercent, Meter, Table } from '../../report/html/widgets.tsx';
import type { ClassResults } from '../learners/row.ts';
import { LearnerLinks } from './learner-links.tsx';
import {
  type CommonMistake,
  countFlaggedRows,
  formatPercent,
  gradedRows,
  MAX_NAMES_BEFORE_COLLAPSING,
  PASS_RATE_STATUSES,
  passRates,
  scoreDistribution,
} from './statistics.ts';

const MAX_MISTAKES = 5;

interface ChartProps {
  /** Has only the learners that the filters leave. */
  results: ClassResults;
  classSize: number;
}

const Heading = ({
  title,
  note,
  results: { rows },
  classSize,
}: ChartProps & { title: string; note?: string }): VNode => (
  <h2>
    {title} {note && <small>{note}</small>}
    {rows.length < classSize && <small class="scope">{`filtered: ${rows.length} of ${classSize}`}</small>}
  </h2>
);

const Count = ({ part, whole }: { part: number; whole: number }): VNode => (
  <span class="count">
    <b>{part}</b> <span class="quiet">of {whole}</span>
  </span>
);

export function ScoresChart(props: ChartProps): VNode {
  const tenths = scoreDistribution(props.results);
  const max = Math.max(...tenths.map(({ count }) => count));
  return (
    <section class="card scores">
      <Heading title="Scores" note="learners, by percentage" {...props} />
      <ol class="histogram">
        {tenths.map(({ label, from, count }) => (
          <li title={`${label}: ${count}`}>
            <span class="unseen">{`${label}: ${count}`}</span>
            <span class="plot" aria-hidden="true">
              <span class="column" style={{ height: cssPercent(count, max) }}>
                <b>{count > 0 && count}</b>
              </span>
            </span>
            <span class="tick" aria-hidden="true">
              {from}
            </span>
          </li>
        ))}
      </ol>
    </section>
  );
}

interface MistakesChartProps extends ChartProps {
  mistakes: CommonMistake[];
  chosen?: string;
  onChoose(code: string): void;
}

export function MistakesChart({ mistakes, chosen, onChoose, ...props }: MistakesChartProps): VNode {
  const max = Math.max(...mistakes.map(({ rows }) => rows.length));
  const bars = mistakes.map(({ code, rows, isRequired, heading }) => (
    <li key={code}>
      <button
        type="button"
        data-mistake={code}
        aria-pressed={code === chosen}
        title={heading}
        onClick={() => onChoose(code)}
      >
        <span class="what">
          <code>{code}</code> <span class="quiet">{isRequired ? heading : `(not required) ${heading}`}</span>
        </span>
        <Meter part={rows.length} whole={max} />
        <Count part={rows.length} whole={gradedRows(props.results.rows).length} />
      </button>
    </li>
  ));
  const rest = bars.slice(MAX_MISTAKES);
  return (
    <section class="card mistakes">
      <Heading title="Most common mistakes" note={bars.length > 0 ? 'choose one to see who made it' : ''} {...props} />
      {bars.length > 0 ? <ol>{bars.slice(0, MAX_MISTAKES)}</ol> : <p>No check failed.</p>}
      {rest.length > 0 && (
        <details>
          <summary>{rest.length} more</summary>
          <ol>{rest}</ol>
        </details>
      )}
    </section>
  );
}

export function PassRatesChart(props: ChartProps): VNode {
  const graded = gradedRows(props.results.rows).length;
  const rows = passRates(props.results).map((rate) => (
    <tr>
      <th scope="row">
        <code>{rate.id}</code> <span class="quiet">{rate.title}</span>
      </th>
      <td class="quiet">{rate.tier === 'required' ? rate.labStep : rate.tier}</td>
      <td>
        <span class="stack" aria-hidden="true">
          {PASS_RATE_STATUSES.map((status) => (
            <span class={status} style={{ width: cssPercent(rate[status], graded) }} />
          ))}
        </span>
      </td>
      <td class="number">{graded > 0 ? formatPercent(rate.passed, graded) : '–'}</td>
      <td class="number">{rate.failed}</td>
      <td class="number">{rate.blocked}</td>
    </tr>
  ));
  const legend = PASS_RATE_STATUSES.map((status) => [<i class={`key ${status}`} />, status]);
  return (
    <section class="card rates">
      <Heading title="Pass rate by check" {...props} />
      <Table
        label="Pass rate by check"
        headers={['Check', 'Step', <span class="unseen">Chart</span>, ...legend]}
        numbers={[3, 4, 5]}
      >
        {rows}
      </Table>
    </section>
  );
}

/** A lab's report may have tables whose rows flag problems. Each chart counts the learners flagged in one table. */
export const FlaggedRowsCharts = (props: ChartProps): VNode[] =>
  countFlaggedRows(props.results).map(({ title, rows: all, labels }) => (
    <section class="card flags">
      <Heading title={title} note="learners, for each kind" {...props} />
      <ul>
        {labels.map(({ label, rows }) => {
          const names = (
            <p class="who">
              <LearnerLinks rows={rows} />
            </p>
          );
          return (
            <li key={label} data-list={`${title}: ${label}`}>
              <span>{label}</span>
              <Meter part={rows.length} whole={all.length} />
              <Count part={rows.length} whole={all.length} />
              {rows.length > MAX_NAMES_BEFORE_COLLAPSING ? (
                <details>
                  <summary>Who</summary>
                  {names}
                </details>
              ) : (
                names
              )}
            </li>
          );
        })}
      </ul>
    </section>
  ));
