// The marking page's "Needs attention" view. It lists the learners whose grade needs the instructor, and shows one at a
// time with forms to score, excuse or comment. Each form saves a mark, which is a row of marks.csv. `address` holds the
// values in the URL, and its `learner` is the folder of whoever is shown, who need not be in the queue.
import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { Badge, TextList } from '../../../report/html/widgets.tsx';
import { findLearnersNeedingAttention, IDENTICAL_FILES } from '../../learners/attention.ts';
import { type LearnerRow, statusOf } from '../../learners/row.ts';
import { useKeys } from '../../pages/keys.ts';
import { LearnerLink, LearnerLinks } from '../../pages/learner-links.tsx';
import type { MarkCells, Marked } from '../protocol.ts';
import type { ViewProps } from './client.ts';
import { Button, Field, Form, learnerAddress, marksOf, nameOf, Submit, WithSideList } from './widgets.tsx';
import { WorkPanel } from './work-panel.tsx';

export type LearnerProps = ViewProps & { row: LearnerRow };

export const queueOf = ({ results }: Marked): LearnerRow[] => [...findLearnersNeedingAttention(results).rows];

export function AttentionView(props: ViewProps): VNode {
  const { marked, address, change } = props;
  const queue = queueOf(marked);
  const row = marked.results.rows.find(({ folder }) => folder === address.learner) ?? queue[0];
  const index = queue.indexOf(row as LearnerRow);
  const isInQueue = index >= 0;
  // A learner who has been dealt with leaves the queue but stays on screen. The next one then has their last index.
  const [lastIndex, setLastIndex] = useState(0);
  const show = (newIndex: number): void => change({ learner: queue.at(newIndex % queue.length)?.folder });
  const next = (): void => show(isInQueue ? index + 1 : lastIndex);
  useKeys({ n: next, p: () => show(lastIndex - 1) });
  useLayoutEffect(() => {
    if (isInQueue) setLastIndex(index);
    if (row && !address.learner) change({ learner: row.folder });
  }, [index, address.learner]);
  if (!row)
    return <p class="card">Nobody needs attention. To mark one learner, choose Mark in the table of the class.</p>;

  const { noted, identical } = findLearnersNeedingAttention(marked.results);
  const identicalTo = (learner: LearnerRow): LearnerRow[] | undefined => identical.find((set) => set.includes(learner));
  const notesOn = (learner: LearnerRow): string[] => noted.find((each) => each.row === learner)?.notes ?? [];
  const items = queue.map((each) => ({
    address: learnerAddress(each),
    title: (
      <>
        <bdi>{nameOf(each)}</bdi>{' '}
        <Badge status={notesOn(each).length === 0 && identicalTo(each) ? 'identical' : statusOf(each)} />
      </>
    ),
    note: notesOn(each).join(' '),
    isCurrent: each === row,
  }));
  const withSameFiles = identicalTo(row);
  return (
    <WithSideList label={`${queue.length} to look at`} items={items}>
      <section class="card stacked" key={row.folder} data-list="learner">
        <div class="heading">
          <h2 aria-live="polite">
            <LearnerLink row={row} />{' '}
            <small>{[row.name && row.id, row.group, row.isLate && 'late'].filter(Boolean).join(' · ')}</small>
          </h2>
          <Badge status={statusOf(row)} />
          <p class="points">{row.score}</p>
          <Button onClick={next}>
            Next <kbd>n</kbd>
          </Button>
        </div>
        <TextList items={notesOn(row)} kind="notices" />
        {!isInQueue && !withSameFiles && <p class="quiet">Nothing here needs attention.</p>}
        {row.status === 'error' && (
          <p>
            <Button onClick={props.client.retry}>Grade again</Button>
          </p>
        )}
        {withSameFiles && <IdenticalWork {...props} rows={withSameFiles} />}
        <OwnMarks {...props} row={row} />
        <ScoreForm {...props} row={row} />
      </section>
      <WorkPanel key={`${row.folder} ${row.work}`} {...props} row={row} />
    </WithSideList>
  );
}

function IdenticalWork({ rows, client }: ViewProps & { rows: LearnerRow[] }): VNode {
  const [reason, setReason] = useState('');
  const edits = rows.map(({ folder }) => ({ folder, cells: { reason } }));
  return (
    <>
      <p class="hint">
        <LearnerLinks rows={rows} /> {IDENTICAL_FILES} A comment settles this, and changes no score.
      </p>
      <Form onSubmit={() => client.edit(`a comment for ${rows.length} learners`, edits)}>
        <Field label="Comment for each of them" value={reason} required onValue={setReason} />
        <Submit>Comment to all {rows.length}</Submit>
      </Form>
    </>
  );
}

/**
 * Lists the learner's marks, and any stale rule that may be why their score is withheld (`row.holds`). A rule is a mark
 * with no id, for all who meet its conditions. A mark is stale if the work or the points have changed since.
 */
function OwnMarks({ marked, row, client }: LearnerProps): VNode {
  const hasStaleMark = row.holds?.some(({ staleMark }) => staleMark);
  const staleRules = marked.marks.filter(({ cells, isStale }) => hasStaleMark && isStale && !cells.id);
  // Saving a mark with no changed cells confirms it, and saving it without `cells` removes it.
  return (
    <ul class="stacked">
      {[...marksOf(marked, row), ...staleRules].map(({ key, description, isStale, learners }) => (
        <li class="heading" key={key}>
          <p>
            {description} {learners.length !== 1 && <small>{learners.length > 1 ? 'for the group' : 'a rule'}</small>}
          </p>
          {isStale && <Button onClick={() => client.edit(`kept "${description}"`, [{ key, cells: {} }])}>Keep</Button>}
          <Button onClick={() => client.edit(`dropped "${description}"`, [{ key }])}>Drop</Button>
        </li>
      ))}
    </ul>
  );
}

function ScoreForm({ marked, row, client }: LearnerProps): VNode {
  const suggested = String(row.score ?? (row.status === 'missing' && !row.holds ? 0 : ''));
  const [score, setScore] = useState(suggested);
  const [reason, setReason] = useState('');
  const [isForGroup, setForGroup] = useState(false);
  useLayoutEffect(() => setScore(suggested), [suggested]);
  const replaceable = marksOf(marked, row).filter(({ learners }) =>
    isForGroup ? learners.length > 1 : learners.length === 1,
  );

  /** A new score or extension replaces the earlier one. */
  async function give(label: string, cells: MarkCells): Promise<void> {
    const earlier = replaceable.find(
      (mark) => (cells.score && mark.cells.score) || (cells.extension && mark.cells.extension),
    );
    const edit = { key: earlier?.key, folder: row.folder, isShared: isForGroup, cells: { ...cells, reason } };
    if (await client.edit(`${label} for ${isForGroup ? row.group : nameOf(row)}`, [edit])) setReason('');
  }
  return (
    <Form onSubmit={() => give(`a score of ${score}`, { score })}>
      <Field label="Score" value={score} max={marked.results.rubric.maxWithBonus} required onValue={setScore} />
      <Field label="Comment, which they will read" value={reason} onValue={setReason} />
      <div class="choices">
        <Submit>Set the score</Submit>
        <Button onClick={() => give('an excusal', { score: 'EX' })}>Excuse</Button>
        <Button onClick={() => give('an extension', { extension: 'yes' })}>Give an extension</Button>
        {reason.trim() && <Button onClick={() => give('a comment', {})}>Only comment</Button>}
        {row.group && (
          <Button isPressed={isForGroup} onClick={() => setForGroup(!isForGroup)}>
            For all of {row.group}
          </Button>
        )}
      </div>
    </Form>
  );
}
