// The form for a percentage and a comment. They make a rule, which is a row of marks.csv for everyone who made a
// mistake or was late, or one learner's exception to it.
import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { LearnerRow } from '../../learners/row.ts';
import type { MarkCells, Preview, SavedMark } from '../protocol.ts';
import type { ViewProps } from './client.ts';
import { Button, Field, Form, Submit } from './widgets.tsx';

export interface Rule {
  /** The cells that select the learners, and the one that takes the percentage. */
  cells: MarkCells;
  field: 'points' | 'scale';
  matches(mark: SavedMark): boolean;
  label: string;
  /** Follows the percentage in a description. */
  outcome: string;
  choices: number[];
}

export const mistakeRule = (mistake: string): Rule => ({
  cells: { mistake, check: 'all' },
  field: 'points',
  matches: ({ cells }) => cells.mistake === mistake && cells.check === 'all' && !cells.section && !cells.late,
  label: 'Give back (%)',
  outcome: 'given back',
  choices: [0, 25, 50, 75, 100],
});

export const lateRule: Rule = {
  cells: { late: 'yes' },
  field: 'scale',
  matches: ({ cells }) => cells.late === 'yes' && Boolean(cells.scale) && !cells.section && !cells.mistake,
  label: 'They keep (%)',
  outcome: 'kept',
  choices: [50, 75, 80, 90],
};

interface RuleFormProps extends ViewProps {
  rule: Rule;
  saved?: SavedMark;
  /** The learner for whom this is an exception. */
  row?: LearnerRow;
  whom: string;
  takesFocus?: boolean;
  onPreview(preview: Preview | undefined): void;
}

export function RuleForm({ client, rule, saved, row, whom, takesFocus, onPreview }: RuleFormProps): VNode {
  // What is typed remembers the mark that it is meant to replace, so that another tab's newer one is not overwritten.
  const [draft, setDraft] = useState<{ key?: string; share: string; reason: string }>();
  const stored = {
    key: saved?.key,
    share: saved?.cells[rule.field]?.replace('%', '') ?? '',
    reason: saved?.cells.reason ?? '',
  };
  const { key, share, reason } = draft ?? stored;
  const updateDraft = (changes: Partial<typeof stored>): void => setDraft({ key, share, reason, ...changes });
  const edits = [{ key, folder: row?.folder, cells: { ...rule.cells, [rule.field]: `${share}%`, reason } }];
  const shareField = useRef<HTMLInputElement>(null);

  useEffect(() => void (takesFocus && shareField.current?.focus()), []);
  useEffect(() => {
    let isWanted = true;
    const show = (preview?: Preview): unknown => isWanted && onPreview(preview);
    if (draft?.share) client.preview(edits).then(show, () => show());
    else show();
    return () => {
      isWanted = false;
    };
  }, [draft?.share]);

  async function save(): Promise<void> {
    await client.edit(`${share}% ${rule.outcome}, for ${whom}`, edits);
    setDraft(undefined);
  }
  return (
    <Form onSubmit={save}>
      <Field
        label={rule.label}
        value={share}
        max={100}
        required
        inputRef={shareField}
        onValue={(value) => updateDraft({ share: value })}
      />
      <div class="choices">
        {rule.choices.map(String).map((choice) => (
          <Button isPressed={choice === share} onClick={() => updateDraft({ share: choice })}>
            {choice}%
          </Button>
        ))}
      </div>
      <Field label="Comment, which they will read" value={reason} onValue={(value) => updateDraft({ reason: value })} />
      <Submit>Save for {whom}</Submit>
      {saved && (
        <Button onClick={() => client.edit(`removed the mark for ${whom}`, [{ key: saved.key }])}>Remove</Button>
      )}
    </Form>
  );
}
