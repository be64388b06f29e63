// The graded files in a report, with each failure and note shown at its line.
import type { ComponentChildren, VNode } from 'preact';
import { groupBy } from '../../base/group.ts';
import { KB, LIMITS } from '../../base/limits.ts';
import type { CheckResult, Excerpt, Note } from '../../grade/result/result.ts';
import { formatSourceLocation, type Place } from '../../run/outcome.ts';
import { colouredLines, tokensOf } from './highlight.tsx';

/** A failure, which has the id of its check, or a note. */
interface Remark {
  id?: string;
  message?: string;
  where?: Place;
}

interface ShownFile {
  id: string;
  path: string;
  lines: ComponentChildren[];
  remarks: Remark[];
}

export interface ShownSource {
  /** The files that fit in the page, those with a remark first. */
  files: ShownFile[];
  omitted: string[];
}

export function layOutSource(source: Map<string, string>, failures: CheckResult[], notes: Note[]): ShownSource {
  const remarks = groupBy<Remark, string | undefined>([...failures, ...notes], ({ where }) => where?.file);
  // Files with a remark come first, and within each group, code comes before other text.
  const rank = (path: string): number => 2 * Number(remarks.has(path)) + Number(tokensOf(path) !== undefined);
  const { files, omitted }: ShownSource = { files: [], omitted: [] };
  let bytesLeft: number = LIMITS.shownSourceBytes;
  for (const [path, text] of [...source].sort(([a], [b]) => rank(b) - rank(a))) {
    if (text.length > bytesLeft) omitted.push(path);
    else {
      bytesLeft -= text.length;
      const lines = colouredLines(text.trimEnd(), path);
      files.push({ id: `file-${files.length + 1}`, path, lines, remarks: remarks.get(path) ?? [] });
    }
  }
  return { files, omitted };
}

/** The line that a place points to, or 0 if the file has no such line. */
const lineIn = ({ lines }: ShownFile, where?: Place): number =>
  where?.line && where.line <= lines.length ? where.line : 0;

const kindOf = ({ id }: Remark): string => (id ? 'failure' : 'note');

const Line = (props: { number: number; kind?: string; id?: string; children: ComponentChildren }): VNode => (
  <div class={`line ${props.kind ?? ''}`} data-line={props.number} id={props.id}>
    <code>{props.children}</code>
  </div>
);

export const SourceExcerpt = ({ excerpt: { firstLine, lines }, where }: { excerpt: Excerpt; where: Place }): VNode => (
  <div class="code">
    {colouredLines(lines.join('\n'), where.file).map((code, index) => (
      <Line number={firstLine + index} kind={firstLine + index === where.line ? 'failure' : ''}>
        {code}
      </Line>
    ))}
  </div>
);

/** A file and a line number, as a link if the report includes that file. */
export function SourceLink({ where, source }: { where: Place; source: ShownSource }): VNode {
  const words = formatSourceLocation(where);
  const file = source.files.find(({ path }) => path === where.file);
  if (!file) return <span>{words}</span>;
  return <a href={lineIn(file, where) ? `#${file.id}-line-${where.line}` : `#${file.id}`}>{words}</a>;
}

export const SourceFiles = ({ source: { files, omitted } }: { source: ShownSource }): VNode => (
  <section class="card source" id="source">
    <h2>The files that were graded</h2>
    {files.map((file) => (
      <SourceFile file={file} />
    ))}
    {omitted.length > 0 && (
      <p class="quiet">{`Not shown, since a report holds ${LIMITS.shownSourceBytes / KB} KB of source: ${omitted.join(', ')}.`}</p>
    )}
  </section>
);

function SourceFile({ file }: { file: ShownFile }): VNode {
  const { id, path, lines, remarks } = file;
  const byLine = groupBy(remarks, ({ where }) => lineIn(file, where));
  const remarksAt = (line: number): ComponentChildren =>
    byLine.get(line)?.map((remark) => (
      <p class={`remark ${kindOf(remark)}`}>
        {remark.id && <a href={`#check-${remark.id}`}>{remark.id}</a>} {remark.message}
      </p>
    ));
  const code = lines.map((text, index) => {
    const [first] = byLine.get(index + 1) ?? [];
    return [
      <Line number={index + 1} kind={first && kindOf(first)} id={first && `${id}-line-${index + 1}`}>
        {text}
      </Line>,
      remarksAt(index + 1),
    ];
  });
  const failures = remarks.filter((remark) => remark.id).length;
  return (
    <details class="file" id={id} open={remarks.length > 0}>
      <summary>
        <code>{path}</code> {failures > 0 && <span class="pill failed">{failures} to fix</span>}
      </summary>
      <div class="code">
        {remarksAt(0)}
        {code}
      </div>
    </details>
  );
}
