// The marking page's "Return" view, which offers the files to import into Canvas or Moodle and shows what they change.
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { countInWords } from '../../../base/show.ts';
import { Badge, Table, TextList } from '../../../report/html/widgets.tsx';
import type { GradebookChange } from '../../gradebook/fill.ts';
import { type LearnerRow, statusOf } from '../../learners/row.ts';
import { LearnerLink } from '../../pages/learner-links.tsx';
import { answersOf } from './answers.tsx';
import type { ViewProps } from './client.ts';
import { MarkLink } from './widgets.tsx';

export function ReturnView({ marked, client }: ViewProps): VNode {
  const {
    upload,
    results: { rows },
  } = marked;
  // `upload` is absent while the files are behind the marks, so the server is asked to write them.
  useEffect(() => void (upload || client.write()), [marked]);
  if (!upload) return <p class="card">Writing the reports…</p>;
  const leftOut = rows.flatMap((row) => {
    const kept = upload.kept.find(({ folder }) => folder === row.folder);
    const note = kept?.note ?? (row.score === undefined && !row.isExcused && 'They have no score yet.');
    return note ? { row, note } : [];
  });
  const unmarked = answersOf(marked).filter(({ isMarked }) => !isMarked).length;
  const notices = [
    ...(upload.changes
      ? upload.notices
      : [...upload.notices, "For a file to import, run the command again with the course's export as --gradebook."]),
    ...(unmarked > 0 ? [`The grader's own points stand for ${countInWords(unmarked, 'unmarked answer')}.`] : []),
  ];
  return (
    <>
      <section class="card stacked">
        <h2>Files to return</h2>
        <TextList items={notices} kind="notices" />
        <p class="choices">
          {upload.files.map((name) => (
            <a class={name === 'grades.csv' ? 'button' : 'button primary'} href={`files/${name}`} download={name}>
              Download {name}
            </a>
          ))}
        </p>
        <p class="quiet">
          Import gradebook.csv into Canvas or Moodle. grades.csv is for your own records. To post comments and reports
          to Canvas too, stop this command with Ctrl+C and run <code>toolgrade publish</code>.
        </p>
      </section>
      {leftOut.length > 0 && (
        <section class="card left-out" data-list="left-out">
          <h2>Left out of the import</h2>
          <ul>
            {leftOut.map(({ row, note }) => (
              <li>
                <LearnerLink row={row} /> <Badge status={statusOf(row)} /> {note} <MarkLink row={row} />
              </li>
            ))}
          </ul>
        </section>
      )}
      {upload.changes && <Changes changes={upload.changes} rows={rows} />}
    </>
  );
}

function Changes({ changes, rows }: { changes: GradebookChange[]; rows: LearnerRow[] }): VNode {
  const byFolder = new Map(rows.map((row) => [row.folder, row]));
  return (
    <section class="card" data-list="changes">
      <h2>
        What the import will change <small>{countInWords(changes.length, 'grade')}</small>
      </h2>
      <Table label="New grades" class="changes" headers={['Learner', 'In the export', 'New grade', 'Why']}>
        {changes.map(({ folder, from, to }) => {
          const row = byFolder.get(folder) as LearnerRow;
          return (
            <tr>
              <th scope="row">
                <LearnerLink row={row} />
              </th>
              <td>{from || '–'}</td>
              <td>
                <b>{to}</b>
              </td>
              <td class="quiet">{row.scoreLines?.join('; ')}</td>
            </tr>
          );
        })}
      </Table>
    </section>
  );
}
