// The reusable comments for one check's written answers, each with its points, which the number keys give. They are
// those in marks.csv, and those that this tab has written and not used. Editing one changes every mark that uses it.
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { countInWords } from '../../../base/show.ts';
import { useKeys } from '../../pages/keys.ts';
import type { SavedMark } from '../protocol.ts';
import type { Client } from './client.ts';
import { Button, Field, Form, Submit } from './widgets.tsx';

export interface SavedComment {
  points: string;
  reason: string;
}

const commentOf = ({ cells: { points = '', reason = '' } }: SavedMark): SavedComment => ({ points, reason });
const isSame = (a: SavedComment, b: SavedComment): boolean => a.points === b.points && a.reason === b.reason;
const withoutRepeats = (all: SavedComment[]): SavedComment[] =>
  all.filter((comment, index) => all.findIndex((other) => isSame(comment, other)) === index);

/** Each comment keeps its number for as long as the tab is open, and new ones are added at the end. */
function useComments(
  check: string,
  maxPoints: number,
  used: SavedComment[],
): [SavedComment[], (all: SavedComment[]) => void] {
  const [own, setOwn] = useState<SavedComment[]>(() => {
    const plain = [maxPoints, maxPoints / 2, 0].map((points) => ({ points: String(points), reason: '' }));
    const first = [...used, ...plain.filter(({ points }) => !used.some((each) => each.points === points))];
    return (
      JSON.parse(sessionStorage.getItem(check) ?? 'null') ?? first.sort((a, b) => Number(b.points) - Number(a.points))
    );
  });
  const all = withoutRepeats([...own, ...used]);
  function store(comments: SavedComment[]): void {
    sessionStorage.setItem(check, JSON.stringify(comments));
    setOwn(comments);
  }
  useEffect(() => store(all), [all.length]);
  return [all, store];
}

interface SavedCommentsProps {
  check: string;
  maxPoints: number;
  /** Every mark for this check, and the one for the answer that is shown. */
  marks: SavedMark[];
  current?: SavedMark;
  client: Client;
  onGive(comment: SavedComment): void;
}

export function SavedComments({ check, maxPoints, marks, current, client, onGive }: SavedCommentsProps): VNode {
  // A stale mark was given for other answers or points. It is left out, since changing it would confirm it unread.
  const fresh = marks.filter(({ isStale }) => !isStale);
  const [comments, store] = useComments(check, maxPoints, fresh.map(commentOf));
  const [editing, setEditing] = useState<number>();
  const marksUsing = (comment?: SavedComment): SavedMark[] =>
    fresh.filter((mark) => comment && isSame(commentOf(mark), comment));
  useKeys({
    ...Object.fromEntries(comments.map((comment, index) => [index + 1, () => onGive(comment)])),
    c: () => setEditing(comments.length),
  });

  async function save(index: number, comment: SavedComment): Promise<void> {
    const edits = marksUsing(comments[index]).map(({ key }) => ({ key, cells: comment }));
    const label = `comment ${index + 1}, for ${countInWords(edits.length, 'answer')}`;
    setEditing(undefined);
    const edited = comments.toSpliced(index, 1, comment);
    store(edited);
    if (edits.length === 0) return;
    // Until the server answers, the marks add the old comment back to the list, so it is stored again afterwards.
    const isSaved = await client.edit(label, edits, () => store(comments));
    store(isSaved ? edited : comments);
  }
  const form = (index: number): VNode => (
    <CommentForm
      comment={comments[index]}
      maxPoints={maxPoints}
      timesUsed={marksUsing(comments[index]).length}
      onSave={(comment) => save(index, comment)}
      onCancel={() => setEditing(undefined)}
    />
  );
  return (
    <>
      <ol class="comments">
        {comments.map((comment, index) => (
          <li>
            <Button isPressed={marksUsing(comment).includes(current as SavedMark)} onClick={() => onGive(comment)}>
              {index < 9 && <kbd>{index + 1}</kbd>} <b>{`${comment.points} of ${maxPoints}`}</b>{' '}
              <span>{comment.reason}</span>
              <small>{marksUsing(comment).length}×</small>
            </Button>
            <Button onClick={() => setEditing(index)}>
              Edit<span class="unseen"> comment {index + 1}</span>
            </Button>
            {editing === index && form(index)}
          </li>
        ))}
      </ol>
      {editing === comments.length ? (
        form(editing)
      ) : (
        <Button onClick={() => setEditing(comments.length)}>
          New comment <kbd>c</kbd>
        </Button>
      )}
    </>
  );
}

interface CommentFormProps {
  comment?: SavedComment;
  maxPoints: number;
  timesUsed: number;
  onSave(comment: SavedComment): void;
  onCancel(): void;
}

function CommentForm({ comment, maxPoints, timesUsed, onSave, onCancel }: CommentFormProps): VNode {
  const [points, setPoints] = useState(comment?.points ?? '');
  const [reason, setReason] = useState(comment?.reason ?? '');
  const first = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => first.current?.select(), []);
  return (
    <Form onSubmit={() => onSave({ points, reason: reason.trim().normalize() })}>
      <Field label="Points" value={points} max={maxPoints} required inputRef={first} onValue={setPoints} />
      <Field label="Comment" value={reason} onValue={setReason} />
      <Submit>{timesUsed > 0 ? `Change for ${countInWords(timesUsed, 'answer')}` : 'Add to the list'}</Submit>
      <Button onClick={onCancel}>Cancel</Button>
    </Form>
  );
}
