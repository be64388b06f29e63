// The marking page's "By mistake" view. It marks everyone who made one mistake, or handed in late, with one rule: a row
// of marks.csv that has no id. A learner can be given an exception, which is the same row with their id.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { countInWords } from '../../../base/show.ts';
import { type ClassRubric, type LearnerRow, mistakesOf } from '../../learners/row.ts';
import { checksLostTo } from '../../marks/conditions.ts';
import { useKeys } from '../../pages/keys.ts';
import { LearnerLink } from '../../pages/learner-links.tsx';
import { commonMistakes } from '../../pages/statistics.ts';
import type { Preview } from '../protocol.ts';
import type { ViewProps } from './client.ts';
import { lateRule, mistakeRule, type Rule, RuleForm } from './rule-form.tsx';
import { TheirCode } from './their-code.tsx';
import { Button, MarkLink, marksOf, nameOf, scoreOf, WithSideList } from './widgets.tsx';

interface Topic {
  /** The mistake's code, or `LATE`. */
  id: string;
  heading: string;
  rows: LearnerRow[];
  rule: Rule;
}

const LATE = 'late work';

export function MistakesView(props: ViewProps): VNode {
  const { marked, address, change } = props;
  const late = marked.results.rows.filter(({ isLate }) => isLate);
  const topics: Topic[] = [
    ...commonMistakes(marked.results).map(({ code, heading, rows }) => ({
      id: code,
      heading,
      rows,
      rule: mistakeRule(code),
    })),
    ...(late.length > 0
      ? [{ id: LATE, heading: 'Whoever has an extension is not late.', rows: late, rule: lateRule }]
      : []),
  ];
  const index = Math.max(
    0,
    topics.findIndex(({ id }) => id === address.mistake),
  );
  const step = (by: number): void => change({ mistake: topics.at((index + by) % topics.length)?.id });
  useKeys({ n: () => step(1), p: () => step(-1) });
  const topic = topics[index];
  if (!topic) return <p class="card">No check failed, and nobody was late.</p>;
  const items = topics.map(({ id, rows, rule }) => {
    const share = marked.marks.find((mark) => !mark.cells.id && rule.matches(mark))?.cells[rule.field];
    return {
      address: { view: 'mistakes', mistake: id },
      title: <code>{id}</code>,
      note: `${countInWords(rows.length, 'learner')}${share ? `, ${share} ${rule.outcome}` : ''}`,
      isCurrent: id === topic.id,
    };
  });
  return (
    <WithSideList label="Mistakes (n, p)" items={items}>
      <TopicPanel key={topic.id} topic={topic} {...props} />
    </WithSideList>
  );
}

function TopicPanel({ topic, ...props }: ViewProps & { topic: Topic }): VNode {
  const { id, heading, rows, rule } = topic;
  const [preview, setPreview] = useState<Preview>();
  const saved = props.marked.marks.find((mark) => !mark.cells.id && rule.matches(mark));
  return (
    <>
      <section class="card">
        <h2>
          <code>{id}</code> <small>{heading}</small>
        </h2>
        <RuleForm
          {...props}
          rule={rule}
          saved={saved}
          whom={countInWords(rows.length, 'learner')}
          onPreview={setPreview}
        />
      </section>
      <ul class="stacked" data-list="mistake">
        {rows.map((row) => (
          <LearnerCard key={row.folder} row={row} topic={topic} preview={preview} {...props} />
        ))}
      </ul>
    </>
  );
}

/** Says what a mistake cost, before any mark, in the checks that it failed and those that it blocked. */
function costOf(code: string, row: LearnerRow, rubric: ClassRubric): string {
  const losses = checksLostTo(code, row).flatMap(({ id, points, earned = points, status }) => {
    const { maxPoints = 0, tier } = rubric.checks.find((check) => check.id === id) ?? {};
    const how = [tier === 'bonus' && 'bonus', status === 'blocked' && 'blocked'].filter(Boolean).join(', ');
    return maxPoints > earned ? `${maxPoints - earned} in ${id}${how && ` (${how})`}` : [];
  });
  return `It cost ${losses.join(', ') || 'nothing'}.`;
}

function LearnerCard({
  row,
  topic,
  preview,
  ...props
}: ViewProps & { row: LearnerRow; topic: Topic; preview?: Preview }): VNode {
  const { marked } = props;
  const exception = marksOf(marked, row).find(topic.rule.matches);
  const [isOpen, setOpen] = useState(false);
  const [ownPreview, setOwnPreview] = useState<Preview>();
  const previewed = (ownPreview ?? preview)?.find(({ folder }) => folder === row.folder);
  const failure = mistakesOf(row).find(({ mistake }) => mistake === topic.id);
  return (
    <li class="card case">
      <div class="heading">
        <h3>
          <LearnerLink row={row} /> <small>{row.group}</small>
        </h3>
        <p class="points">
          {scoreOf(row)}
          {previewed && previewed.score !== row.score && <b> → {previewed.score ?? 'held'}</b>}
        </p>
        {failure && !exception && !isOpen && <Button onClick={() => setOpen(true)}>Make an exception</Button>}
        <MarkLink row={row} />
      </div>
      {failure && <p class="quiet">{costOf(topic.id, row, marked.results.rubric)}</p>}
      {failure && <TheirCode row={row} failure={failure} client={props.client} />}
      {(isOpen || exception) && (
        <RuleForm
          {...props}
          rule={topic.rule}
          saved={exception}
          row={row}
          whom={nameOf(row)}
          onPreview={setOwnPreview}
          takesFocus={isOpen}
        />
      )}
    </li>
  );
}
