// `report.html`: all of one learner's feedback in one file, which names no other learner.
// A "marked" result or check includes the instructor's changes to its points, and `marking` has their remarks.
import type { ComponentChildren, VNode } from 'preact';
import type { MarkedCheck, MarkedResult, Marking, UngradedFeedback } from '../../grade/result/marked.ts';
import { failuresOf, nextCheck, type Result } from '../../grade/result/result.ts';
import { completionMessage, footerLine, formatPoints, markedStatusWord, nextLabel } from '../wording.ts';
import { renderDocument } from './document.tsx';
import { Evidence } from './evidence.tsx';
import { LabSection } from './sections.tsx';
import { layOutSource, type ShownSource, SourceFiles, SourceLink } from './source-view.tsx';
import { Badge, Meter, Table, TextList } from './widgets.tsx';

/** `files` are the graded files, with their secrets masked. */
export function renderReportPage(result: MarkedResult, files: Map<string, string>, script?: string): string {
  const { notes, sections } = result;
  const failures = failuresOf(result);
  const source = layOutSource(files, failures, notes);
  const body = (
    <>
      <NextStep result={result} />
      <Remarks marking={result.marking} />
      <nav class="contents" aria-label="This report">
        <a href="#checks">Checks</a>
        {sections.map(({ title }, index) => (
          <a href={`#section-${index + 1}`}>{title}</a>
        ))}
        {files.size > 0 && <a href="#source">The files that were graded</a>}
      </nav>
      {notes.length > 0 && (
        <section class="card" id="notes">
          <h2>
            Notes <small>these cost no points</small>
          </h2>
          <ul>
            {notes.map(({ message, where }) => (
              <li>
                {message} {where && <SourceLink where={where} source={source} />}
              </li>
            ))}
          </ul>
        </section>
      )}
      {failures.length > 0 && (
        <section>
          <h2>{failures.every(({ tier }) => tier === 'bonus') ? 'For bonus points' : 'What to fix'}</h2>
          {failures.map((check) => (
            <Failure check={check} source={source} />
          ))}
        </section>
      )}
      <CheckTable checks={result.checks} failures={failures} />
      {sections.map((section, index) => (
        <LabSection section={section} id={`section-${index + 1}`} />
      ))}
      {files.size > 0 && <SourceFiles source={source} />}
      <footer>{footerLine(result)}</footer>
    </>
  );
  return renderWithScore(result, body, script);
}

export function renderUngradedPage(feedback: UngradedFeedback, script?: string): string {
  const body = [<p class="lead">{feedback.explanation}</p>, <Remarks marking={feedback.marking} />];
  return renderWithScore(feedback, body, script);
}

type Scored = Pick<MarkedResult, 'lab' | 'marking' | 'score' | 'maxScore'> &
  Partial<Pick<Result, 'bonus' | 'maxBonus'>>;

function renderWithScore(scored: Scored, children: ComponentChildren, script: string | undefined): string {
  const { lab, marking: { name = 'Your report', details = [] } = {} } = scored;
  const body = (
    <main>
      <header>
        <div>
          <p class="eyebrow">{lab.title}</p>
          <h1>
            <bdi>{name}</bdi>
          </h1>
          <p class="quiet">{details.join(' · ')}</p>
        </div>
        <Total {...scored} />
      </header>
      {children}
    </main>
  );
  return renderDocument({ title: `${name}: ${lab.title}`, styles: ['evidence', 'report'], body, script });
}

function Total({ score, maxScore, bonus, maxBonus = 0, marking }: Scored): VNode {
  if (score === null)
    return (
      <p class="total">
        <b>{marking?.isExcused ? 'Excused' : 'No score'}</b>
      </p>
    );
  return (
    <p class="total">
      <span>
        <b>{score}</b> of {maxScore}
      </span>
      <Meter part={score} whole={maxScore} />
      {typeof bonus === 'number' && maxBonus > 0 && <small>{`bonus ${bonus} of ${maxBonus}`}</small>}
    </p>
  );
}

function NextStep({ result }: { result: Result }): VNode | null {
  const [next, finish] = [nextCheck(result), completionMessage(result)];
  if (!next || (finish && next.tier === 'bonus')) return finish ? <p class="lead done">{finish}</p> : null;
  if (next.status === 'error')
    return (
      <p class="lead">
        <b>The grader could not finish.</b> {next.message}
      </p>
    );
  return (
    <p class="lead">
      <b>
        {nextLabel(result, next)}: <a href={`#check-${next.id}`}>{next.id}</a>.
      </b>{' '}
      {next.message}
    </p>
  );
}

const Remarks = ({ marking }: { marking?: Marking }): VNode | null =>
  marking?.remarks.length ? (
    <section class="card">
      <h2>From your instructor</h2>
      <TextList items={marking.remarks} />
    </section>
  ) : null;

function Failure({ check, source }: { check: MarkedCheck; source: ShownSource }): VNode {
  const { id, title, tier, message, mistake, where, isAdjusted } = check;
  const points = `${tier === 'required' ? '' : `${tier} `}${formatPoints(check)}`;
  return (
    <article class="card failure" id={`check-${id}`} data-mistake={mistake}>
      <h3>
        <span>
          <code>{id}</code> {title}
        </span>{' '}
        <small>{isAdjusted ? `${points}, set by your instructor` : points}</small>
      </h3>
      <p class="message">
        {message} <span class="chip">{mistake}</span>
      </p>
      <Evidence check={check} link={where && <SourceLink where={where} source={source} />} />
    </article>
  );
}

/** Live checks are shown only if one of them was run. */
function CheckTable({ checks, failures }: { checks: MarkedCheck[]; failures: MarkedCheck[] }): VNode {
  const hasLive = checks.some(({ tier, status }) => tier === 'live' && status !== 'skipped');
  const used = checks.filter(({ tier }) => tier !== 'live' || hasLive);
  return (
    <section class="card checks" id="checks">
      <h2>Checks</h2>
      <Table label="Checks" headers={['Check', 'Status', 'Points']} numbers={[2]}>
        {used.map((check) => (
          <CheckRow check={check} isLinked={failures.includes(check)} />
        ))}
      </Table>
    </section>
  );
}

function CheckRow({ check, isLinked }: { check: MarkedCheck; isLinked: boolean }): VNode {
  const { id, title, tier, status, message, isAdjusted } = check;
  const remark = isAdjusted ? 'Points set by your instructor.' : status !== 'failed' && message;
  const name = <code>{id}</code>;
  return (
    <tr>
      <th scope="row">
        {isLinked ? <a href={`#check-${id}`}>{name}</a> : name} {title}
        {remark && <small>{remark}</small>}
      </th>
      <td>
        <Badge status={markedStatusWord(check)} />
      </td>
      <td class="number">
        {formatPoints(check)}
        {tier !== 'required' && <small>{tier}</small>}
      </td>
    </tr>
  );
}
