// The queue of learners who need a person, each with the remedies for their case. Any other learner can be opened too.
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
  // A learner who has been dealt with leaves the queue, and the next one takes their place.
  const [place, setPlace] = useState(0);
  const show = (at: number): void => change({ learner: queue.at(at % queue.length)?.folder });
  const next = (): void => show(index < 0 ? place : index + 1);
  useKeys({ n: next, p: () => show(place - 1) });
  useLayoutEffect(() => {
    if (index >= 0) setPlace(index);
    if (row && !address.learner) change({ learner: row.folder });
  }, [index, address.learner]);
  if (!row)
    return <p class="card">Nobody needs attention. To mark one learner, choose Mark in the table of the class.</p>;

  const { noted, identical } = findLearnersNeedingAttention(marked.results);
  const sameAs = (learner: LearnerRow): LearnerRow[] | undefined => identical.find((same) => same.includes(learner));
  const notesOn = (learner: LearnerRow): string[] => noted.find((each) => each.row === learner)?.notes ?? [];
  const items = queue.map((each) => ({
    address: learnerAddress(each),
    title: (
      <>
        <bdi>{nameOf(each)}</bdi>{' '}
        <Badge status={notesOn(each).length === 0 && sameAs(each) ? 'identical' : statusOf(each)} />
      </>
    ),
    note: notesOn(each).join(' '),
    isCurrent: each === row,
  }));
  const same = sameAs(row);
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
        {index < 0 && !same && <p class="quiet">Nothing here needs attention.</p>}
        {row.status === 'error' && (
          <p>
            <Button onClick={props.client.retry}>Grade again</Button>
          </p>
        )}
        {same && <IdenticalWork {...props} same={same} />}
        <OwnMarks {...props} row={row} />
        <ScoreForm {...props} row={row} />
      </section>
      <WorkPanel key={`${row.folder} ${row.work}`} {...props} row={row} />
    </WithSideList>
  );
}

function IdenticalWork({ same, client }: ViewProps & { same: LearnerRow[] }): VNode {
  const [reason, setReason] = useState('');
  const edits = same.map(({ folder }) => ({ folder, cells: { reason } }));
  return (
    <>
      <p class="hint">
        <LearnerLinks rows={same} /> {IDENTICAL_FILES} A comment settles this, and changes no score.
      </p>
      <Form onSubmit={() => client.edit(`a comment for ${same.length} learners`, edits)}>
        <Field label="Comment for each of them" value={reason} required onValue={setReason} />
        <Submit>Comment to all {same.length}</Submit>
      </Form>
    </>
  );
}

/** The learner's rows of marks.csv, and any stale rule if one may be what holds them. */
function OwnMarks({ marked, row, client }: LearnerProps): VNode {
  const hasStaleMark = row.holds?.some(({ staleMark }) => staleMark);
  const rules = marked.marks.filter(({ cells, isStale }) => hasStaleMark && isStale && !cells.id);
  return (
    <ul class="stacked">
      {[...marksOf(marked, row), ...rules].map(({ key, description, isStale, learners }) => (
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
  const [isShared, setShared] = useState(false);
  useLayoutEffect(() => setScore(suggested), [suggested]);
  const own = marksOf(marked, row).filter(({ learners }) => learners.length > 1 === isShared);

  /** A new score or extension replaces the earlier one. */
  async function give(label: string, cells: MarkCells): Promise<void> {
    const earlier = own.find((mark) => (cells.score && mark.cells.score) || (cells.extension && mark.cells.extension));
    const edit = { key: earlier?.key, folder: row.folder, isShared, cells: { ...cells, reason } };
    if (await client.edit(`${label} for ${isShared ? row.group : nameOf(row)}`, [edit])) setReason('');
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
          <Button isPressed={isShared} onClick={() => setShared(!isShared)}>
            For all of {row.group}
          </Button>
        )}
      </div>
    </Form>
  );
}
