// Changes which files are graded for a learner: another part of their upload, an edited copy, or files from elsewhere.
// The chosen files are saved as a fix, which is graded in place of what they handed in.
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Evidence } from '../../../report/html/evidence.tsx';
import type { Place } from '../../../run/outcome.ts';
import { mistakesOf } from '../../learners/row.ts';
import type { FixChoice, Work } from '../protocol.ts';
import type { LearnerProps } from './attention.tsx';
import { lineToShow } from './their-code.tsx';
import { Button, Form, nameOf, Submit } from './widgets.tsx';

const base64Of = (file: File): Promise<string> =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(',')[1] ?? '');
    reader.onerror = reject;
    reader.readAsDataURL(file);
  });

export function WorkPanel({ row, client }: LearnerProps): VNode {
  const [{ files, parts }, setWork] = useState<Work>({ files: {}, parts: [] });
  useEffect(() => void client.workOf(row.folder).then(setWork, () => {}), []);
  const fix = (what: string, choice: FixChoice): unknown =>
    client.fix(`${what} for ${nameOf(row)}`, row.folder, choice);
  async function upload(chosen: File[]): Promise<void> {
    const entries = await Promise.all(chosen.map(async (file) => [file.name, await base64Of(file)]));
    if (entries.length > 0) fix('other files', { kind: 'upload', files: Object.fromEntries(entries) });
  }
  // A score is known only for the part that was graded, and for the one that would earn the most.
  const scoreOfPart = (hash: string): string => {
    const score = hash === row.work ? row.earned : hash === row.betterPart?.hash ? row.betterPart.score : undefined;
    return score === undefined ? '' : ` (${score})`;
  };
  const [failure] = mistakesOf(row);
  return (
    <section class="card stacked">
      <div class="heading">
        <h2>
          Their work{' '}
          {row.fixedAt !== undefined && <small>A fix is graded, and their report shows what it changed.</small>}
        </h2>
        {row.fixedAt !== undefined && (
          <Button onClick={() => fix('removed the fix', { kind: 'remove' })}>Remove the fix</Button>
        )}
      </div>
      {parts.length > 1 && (
        <div class="choices">
          {parts.map(({ name, hash }) => (
            <Button onClick={() => fix(name, { kind: 'part', hash })}>
              Count {name}
              {scoreOfPart(hash)}
            </Button>
          ))}
        </div>
      )}
      {failure && (
        <p>
          {failure.message} <span class="chip">{failure.mistake}</span>
        </p>
      )}
      {failure && <Evidence check={{ ...failure, hint: undefined }} />}
      {Object.keys(files).length > 0 && (
        <Editor
          files={files}
          where={failure?.where}
          onSave={(edited) => fix('a fix', { kind: 'edit', files: edited })}
        />
      )}
      <label class="quiet">
        Grade other files for them, such as a zip that came by email:{' '}
        <input type="file" multiple onChange={({ currentTarget }) => upload([...(currentTarget.files ?? [])])} />
      </label>
    </section>
  );
}

interface EditorProps {
  files: Record<string, string>;
  where?: Place;
  onSave(edited: Record<string, string>): void;
}

function Editor({ files, where, onSave }: EditorProps): VNode {
  const paths = Object.keys(files);
  const [path, setPath] = useState(paths.find((each) => each === where?.file) ?? paths[0] ?? '');
  const [edited, setEdited] = useState<Record<string, string>>({});
  const area = useRef<HTMLTextAreaElement>(null);
  const text = edited[path] ?? files[path] ?? '';
  // The cursor starts at the end of the line that failed.
  useLayoutEffect(() => {
    const element = area.current as HTMLTextAreaElement;
    const lines = element.value.split('\n');
    const line = path === where?.file ? lineToShow(lines, where) : 0;
    const offset = lines.slice(0, line).join('\n').length;
    element.setSelectionRange(offset, offset);
    element.scrollTop = (element.scrollHeight * line) / lines.length - element.clientHeight / 2;
  }, [path]);
  return (
    <Form onSubmit={() => onSave(edited)}>
      <label>
        <span>Correct a file, and grade that copy</span>
        <select value={path} onInput={({ currentTarget }) => setPath(currentTarget.value)}>
          {paths.map((each) => (
            <option value={each}>{each}</option>
          ))}
        </select>
      </label>
      <textarea
        ref={area}
        aria-label={`The text of ${path}`}
        value={text}
        spellcheck={false}
        wrap="off"
        onInput={({ currentTarget }) => setEdited({ ...edited, [path]: currentTarget.value })}
      />
      <Submit isDisabled={Object.keys(edited).length === 0}>Save as a fix, and regrade</Submit>
    </Form>
  );
}
