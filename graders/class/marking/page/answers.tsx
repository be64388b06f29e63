// Marks written answers one after another. A number key gives a saved comment and its points.
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Quote } from '../../../report/html/sections.tsx';
import { Meter } from '../../../report/html/widgets.tsx';
import type { LearnerRow, ResultSummary } from '../../learners/row.ts';
import { describeOverride } from '../../marks/override.ts';
import { useKeys } from '../../pages/keys.ts';
import { LearnerLink } from '../../pages/learner-links.tsx';
import type { Marked, SavedMark } from '../protocol.ts';
import type { ViewProps } from './client.ts';
import { type SavedComment, SavedComments } from './saved-comments.tsx';
import { Button } from './widgets.tsx';

/** One learner's or group's written answers for one check. `given` describes the mark that they have, if any. */
type Answers = ResultSummary['writtenAnswers'][number] & {
  row: LearnerRow;
  group?: string;
  /** Its row of marks.csv, which is stale if the answers or points have since changed. Other sheets may mark it too. */
  saved?: SavedMark;
  given?: string;
  isMarked: boolean;
};

const isMarkFor = (check: string, { cells }: SavedMark): boolean =>
  Boolean(cells.id && cells.points) && cells.check === check && !cells.mistake;

export function answersOf({ results, authors, marks }: Marked): Answers[] {
  const rows = new Map(results.rows.map((row) => [row.folder, row]));
  const all = authors.flatMap(({ folder, group }) => {
    const row = rows.get(folder) as LearnerRow;
    return (row.result?.writtenAnswers ?? []).map((answers) => {
      const { check } = answers;
      const saved = marks.find(
        (mark) => isMarkFor(check, mark) && mark.learners.some((each) => each.folder === folder),
      );
      const own = row.overrides.find((each) => !each.isRule && each.kind === 'check' && each.check === check);
      const given = saved?.description ?? (own && describeOverride(own));
      return { ...answers, row, group, saved, given, isMarked: given !== undefined && !saved?.isStale };
    });
  });
  return all.sort((a, b) => a.check.localeCompare(b.check));
}

const idOf = ({ check, row }: Answers): string => `${check} ${row.folder}`;

export function AnswersView({ marked, client, address, change }: ViewProps): VNode {
  const all = answersOf(marked);
  // Marks that are on their way to the disk, so that a quick reader need not wait for each.
  const sending = useRef(new Set<string>()).current;
  const needsMark = (answers: Answers): boolean => !answers.isMarked && !sending.has(idOf(answers));
  const current = all.find((each) => idOf(each) === address.answer) ?? all.find(needsMark) ?? all[0];
  const index = all.indexOf(current as Answers);
  const show = (answers: Answers | undefined): void => answers && change({ answer: idOf(answers) });
  const step = (by: number): void => show(all.at((index + by) % all.length));
  const toggleNames = (): void => change({ names: address.names ? undefined : 'hidden' });
  useKeys({ n: () => step(1), p: () => step(-1), h: toggleNames });
  useLayoutEffect(() => {
    // The answer is pinned in the address, so that a mark from another tab never moves it from under the reader's keys.
    show(current);
    scrollTo(0, 0);
  }, [current && idOf(current)]);
  if (!current) return <p class="card">Nobody has written answers.</p>;

  const { row, group, check, saved, given, answers } = current;
  const { rubric } = marked.results;
  const { maxPoints = 0, tier } = rubric.checks.find(({ id }) => id === check) ?? {};
  const give = async ({ points, reason }: SavedComment): Promise<void> => {
    const edit = {
      key: saved?.key,
      folder: row.folder,
      isShared: group !== undefined,
      cells: { check, points, reason },
    };
    sending.add(idOf(current));
    // The search for the next unmarked answer wraps around to the start.
    show([...all.slice(index), ...all].find(needsMark));
    await client.edit(`${points} of ${maxPoints} for answer ${index + 1}`, [edit], () => show(current));
    sending.delete(idOf(current));
  };
  const done = all.filter(({ isMarked }) => isMarked).length;
  return (
    <div class="answers">
      <article class="card">
        <div class="heading">
          <h2 aria-live="polite">
            Answer {index + 1} of {all.length}
            {!address.names && <small>{group ?? <LearnerLink row={row} />}</small>}
          </h2>
          <Button onClick={() => step(-1)}>
            Previous <kbd>p</kbd>
          </Button>
          <Button onClick={() => step(1)}>
            Next <kbd>n</kbd>
          </Button>
          <Button onClick={toggleNames} isPressed={Boolean(address.names)}>
            Hide names <kbd>h</kbd>
          </Button>
        </div>
        <p class={given ? 'hint' : 'quiet'}>
          {given ?? `Not marked. The grader gave ${current.points} of ${maxPoints}.`}
          {saved?.isStale && ' That was for other answers or points, so mark it again.'}
        </p>
        {answers.map(({ question, answer }) => (
          <Quote title={question} text={answer} />
        ))}
      </article>
      <section class="card">
        <h2>
          Points and comments <small id="marked">{`${done} of ${all.length} marked`}</small>
        </h2>
        <Meter part={done} whole={all.length} />
        <SavedComments
          key={check}
          check={check}
          maxPoints={maxPoints}
          marks={marked.marks.filter((mark) => isMarkFor(check, mark))}
          current={saved}
          client={client}
          onGive={give}
        />
        {tier === 'bonus' && !rubric.countBonus && (
          <p class="quiet">
            These are bonus points. They are in the report, and in the score only under the setting countBonus.
          </p>
        )}
      </section>
    </div>
  );
}
