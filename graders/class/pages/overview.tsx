// The overview of a class, which is all of class.html and the first view of the marking page.
import type { VNode } from 'preact';
import { Badge, TextList } from '../../report/html/widgets.tsx';
import { findLearnersNeedingAttention, IDENTICAL_FILES, type NeedsAttention } from '../learners/attention.ts';
import { type ClassResults, type LearnerRow, statusOf } from '../learners/row.ts';
import { type Address, useAddress } from './address.ts';
import { FlaggedRowsCharts, MistakesChart, PassRatesChart, ScoresChart } from './charts.tsx';
import { FilterForm, MistakeHints } from './filter-form.tsx';
import { filterExceptByMistake } from './filters.ts';
import { LearnerLink, LearnerLinks } from './learner-links.tsx';
import { LearnersTable } from './learners-table.tsx';
import { commonMistakes, gradedRows, meanAndMedianScore } from './statistics.ts';

const MAX_ITEMS_BEFORE_COLLAPSING = 6;

const focusLearners = (): void => document.getElementById('learners')?.focus();

export function ClassFile({ results }: { results: ClassResults }): VNode {
  const [address, change] = useAddress();
  return (
    <main>
      <button type="button" class="skip" onClick={focusLearners}>
        Skip to the learners
      </button>
      <ClassHeader results={results} label="Class report" />
      <Overview results={results} address={address} change={change} />
    </main>
  );
}

export function ClassHeader({ results, label }: { results: ClassResults; label: string }): VNode {
  const { rows, rubric } = results;
  const stats = meanAndMedianScore(rows);
  const figures = [
    ['Graded', rows.filter((row) => statusOf(row) === 'graded').length, `of ${rows.length}`],
    ['Median', stats?.median ?? '–', `of ${rubric.maxScore}`],
    ['Mean', stats?.mean ?? '–'],
    ['Need attention', findLearnersNeedingAttention(results).rows.size],
  ];
  return (
    <header>
      <div>
        <p class="eyebrow">{label}</p>
        <h1>{rubric.title}</h1>
      </div>
      <dl class="figures">
        {figures.map(([name, value, rest]) => (
          <div>
            <dt>{name}</dt>
            <dd>
              {value} {rest && <small>{rest}</small>}
            </dd>
          </div>
        ))}
      </dl>
    </header>
  );
}

interface OverviewProps {
  results: ClassResults;
  address: Address;
  change(changes: Address): void;
  /** The marking page leads from a mistake or a learner to the view that marks them. */
  marking?: { openMistake(code: string): void; action(row: LearnerRow): VNode };
}

export function Overview({ results, address, change, marking }: OverviewProps): VNode {
  const { rows, notices, rules } = results;
  const attention = findLearnersNeedingAttention(results);
  const beforeMistakeFilter = { ...results, rows: filterExceptByMistake(rows, address, attention.rows) };
  const mistakes = commonMistakes(beforeMistakeFilter);
  const chosen = mistakes.find(({ code }) => code === address.mistake);
  const shown = address.mistake ? (chosen?.rows ?? []) : beforeMistakeFilter.rows;
  const chart = { results: { ...results, rows: shown }, classSize: rows.length };
  const hasResults = gradedRows(rows).length > 0;
  function filterByMistake(code: string): void {
    change({ mistake: code === address.mistake ? undefined : code });
    if (code !== address.mistake) focusLearners();
  }
  return (
    <>
      <TextList items={notices} kind="notices" />
      {hasResults && (
        <div class="charts">
          <ScoresChart {...chart} />
          <MistakesChart
            {...chart}
            results={beforeMistakeFilter}
            mistakes={mistakes}
            chosen={address.mistake}
            onChoose={marking?.openMistake ?? filterByMistake}
          />
        </div>
      )}
      {!marking && attention.rows.size > 0 && <AttentionList {...attention} />}
      {rules.length > 0 && (
        <section class="card rules">
          <h2>Rules in the overrides</h2>
          <ul>
            {rules.map(({ summary, place }) => (
              <li>
                {summary} <span class="quiet">{place.split(/[\\/]/).at(-1)}</span>
              </li>
            ))}
          </ul>
        </section>
      )}
      <FlaggedRowsCharts {...chart} />
      <section class="card learners" id="learners" tabindex={-1}>
        <h2>
          Learners <small role="status" id="count">{`${shown.length} of ${rows.length}`}</small>
        </h2>
        <FilterForm rows={rows} needsAttention={attention.rows} mistakes={mistakes} address={address} change={change} />
        {chosen && !marking && <MistakeHints key={chosen.code} {...chosen} />}
        <LearnersTable
          results={results}
          shown={shown}
          order={address.order}
          onSort={(order) => change({ order })}
          action={marking?.action}
        />
        {shown.length === 0 && (
          <p id="nobody" class="quiet">
            No learner fits these filters.
          </p>
        )}
      </section>
      {hasResults && <PassRatesChart {...chart} />}
    </>
  );
}

/** Learners who simply handed in nothing share one line, so that those with a problem to fix stand out. */
function AttentionList({ noted, missing, identical }: NeedsAttention): VNode {
  const items = [
    ...noted.map(({ row, notes }) => (
      <li>
        <Badge status={statusOf(row)} />
        <p>
          <strong>
            <LearnerLink row={row} />
          </strong>{' '}
          {row.name && <span class="quiet">{row.id}</span>} {notes.join(' ')}
        </p>
      </li>
    )),
    ...identical.map((same) => (
      <li>
        <Badge status="identical" />
        <p>
          <LearnerLinks rows={same} /> {IDENTICAL_FILES}
        </p>
      </li>
    )),
  ];
  const rest = items.slice(MAX_ITEMS_BEFORE_COLLAPSING);
  return (
    <section class="card attention" data-list="attention">
      <h2>Needs attention</h2>
      <ul>
        {items.slice(0, MAX_ITEMS_BEFORE_COLLAPSING)}
        {missing.length > 0 && (
          <li>
            <Badge status="missing" />
            <p>
              <LearnerLinks rows={missing} />
            </p>
          </li>
        )}
      </ul>
      {rest.length > 0 && (
        <details>
          <summary>{rest.length} more</summary>
          <ul>{rest}</ul>
        </details>
      )}
    </section>
  );
}
