// `report.html`: all of one learner's feedback in one file. It has no script, and names no other learner.
import { completionMessage, evidenceRows, footerLine, formatPoints, statusWord } from '../../render/wording.ts';
import { type CheckResult, nextCheck, type Result } from '../../result/result.ts';
import { describeOverride, gradingRemarks } from '../learners/explain.ts';
import { overriddenPointsFor } from '../learners/final-score.ts';
import type { LearnerRow, Rubric } from '../learners/row.ts';
import {
  type Html,
  type HtmlContent,
  html,
  htmlDocument,
  progressBarHtml,
  scrollableTable,
  statusBadge,
} from './html.ts';
import { collapsibleListingHtml, sectionHtml } from './sections.ts';
import { excerptOf, SourceView } from './source-view.ts';

/** `source` has the graded files, with their secrets masked. */
export function renderReportPage(result: Result, row: LearnerRow, rubric: Rubric, source: Map<string, string>): string {
  const name = row.name || row.id;
  const failures = result.checks.filter(({ status }) => status === 'failed');
  const view = new SourceView(source, failures, result.notes);
  const about = [row.name && row.id, row.section, row.isLate && 'handed in late'].filter(Boolean).join(' · ');
  const notes = result.notes.map(({ message, where }) => html`<li>${message} ${where && view.linkTo(where)}</li>`);
  const body = html`<main>
    <header>
      <div><p class="eyebrow">${result.lab.title}</p><h1><bdi>${name}</bdi></h1><p class="quiet">${about}</p></div>
      ${scoreBadge(result, row)}
    </header>
    ${nextStepHtml(result)}
    ${instructorRemarksHtml(result, row, rubric)}
    ${notes.length > 0 && html`<section class="card" id="notes"><h2>Notes <small>these cost no points</small></h2><ul>${notes}</ul></section>`}
    ${failures.length > 0 && html`<section><h2>${failures.every(({ tier }) => tier === 'bonus') ? 'For bonus points' : 'What to fix'}</h2>${failures.map((check) => failedCheckHtml(check, view))}</section>`}
    ${checkTable(result, row, rubric)}
    ${result.sections.map(sectionHtml)}
    ${view.render()}
    <footer>${footerLine(result)}</footer>
  </main>`;
  return htmlDocument(`${name}: ${result.lab.title}`, 'report.css', body);
}

function scoreBadge({ maxScore, maxBonus }: Result, { score, bonus }: LearnerRow): Html {
  if (score === undefined) return html`<p class="total"><b>No score</b></p>`;
  return html`<p class="total"><span><b>${score}</b> of ${maxScore}</span>${progressBarHtml(score, maxScore)}
    ${bonus !== undefined && maxBonus > 0 && html`<small>bonus ${bonus} of ${maxBonus}</small>`}</p>`;
}

function nextStepHtml(result: Result): HtmlContent {
  const [next, finish] = [nextCheck(result), completionMessage(result)];
  if (!next || (finish && next.tier === 'bonus')) return finish && html`<p class="lead done">${finish}</p>`;
  if (next.status === 'error') return html`<p class="lead"><b>The grader could not finish.</b> ${next.message}</p>`;
  return html`<p class="lead"><b>Next: <a href="#check-${next.id}">${next.id}</a>.</b> ${next.message}</p>`;
}

function instructorRemarksHtml(result: Result, row: LearnerRow, rubric: Rubric): HtmlContent {
  const lines = [
    ...gradingRemarks(row, rubric),
    ...(result.score !== null && row.score !== result.score ? [`The grader's own score is ${result.score}.`] : []),
    ...row.overrides.map(describeOverride),
  ];
  const items = lines.map((line) => html`<li>${line}</li>`);
  return lines.length > 0 && html`<section class="card"><h2>From your instructor</h2><ul>${items}</ul></section>`;
}

function failedCheckHtml(check: CheckResult, view: SourceView): Html {
  const { id, title, tier, message, mistake, where, excerpt, hint, output, transcript } = check;
  const facts = evidenceRows({ ...check, where: undefined }).map(
    ([label, value]) => html`<dt>${label}</dt><dd>${value}</dd>`,
  );
  return html`<article class="card failure" id="check-${id}">
    <h3><span><code>${id}</code> ${title}</span> <small>${tier !== 'required' && `${tier} `}${formatPoints(check)}</small></h3>
    <p class="message">${message} <span class="chip">${mistake}</span></p>
    <dl>${where && html`<dt>Where</dt><dd>${view.linkTo(where)}</dd>`}${facts}</dl>
    ${excerpt && where && excerptOf(excerpt, where)}
    ${hint && html`<p class="hint"><b>Hint.</b> ${hint}</p>`}
    ${transcript && collapsibleListingHtml('The conversation', transcript)}
    ${output && collapsibleListingHtml('What your program printed', output)}
  </article>`;
}

/** Live checks are in the rubric only if a live model was used. */
function checkTable({ checks }: Result, { overrides }: LearnerRow, rubric: Rubric): Html {
  const used = checks.filter((check) => rubric.checks.some(({ id }) => id === check.id));
  const rows = used.map((check) => {
    const { id, title, tier, status, message } = check;
    const set = overriddenPointsFor(id, overrides);
    const remark = [set !== undefined && 'Points set by your instructor.', status !== 'failed' && message]
      .filter(Boolean)
      .join(' ');
    return html`<tr>
      <th scope="row">${status === 'failed' ? html`<a href="#check-${id}"><code>${id}</code></a>` : html`<code>${id}</code>`}
        ${title}${remark && html`<small>${remark}</small>`}</th>
      <td>${statusBadge(statusWord(check))}</td>
      <td class="number">${formatPoints({ ...check, points: set ?? check.points })}${tier !== 'required' && html`<small>${tier}</small>`}</td>
    </tr>`;
  });
  const table = html`<table>
    <thead><tr><th scope="col">Check</th><th scope="col">Status</th><th scope="col" class="number">Points</th></tr></thead>
    <tbody>${rows}</tbody>
  </table>`;
  return html`<section class="card checks"><h2>Checks</h2>${scrollableTable('Checks', table)}</section>`;
}
