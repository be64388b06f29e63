// Renders class.html, the instructor's overview of the whole class.
import { transform } from 'esbuild';
import { type ClassResults, hasReport, type LearnerRow, statusOf } from '../learners/row.ts';
import { commonMistakes, gradedRows, linkPath, meanAndMedianScore, needsAttention } from '../render/statistics.ts';
import { mistakesChart, passRatesChart, scoresChart } from './charts.ts';
import { type Html, type HtmlContent, html, htmlDocument, readPageAsset, statusBadge } from './html.ts';
import { learnersTable } from './learners-table.ts';

const MAX_ITEMS_BEFORE_COLLAPSING = 6;

export async function renderClassPage(overview: ClassResults): Promise<string> {
  const { rubric, rows, notices } = overview;
  const mistakes = commonMistakes(overview);
  const hasResults = gradedRows(rows).length > 0;
  const body = html`
    <a class="skip" href="#learners">Skip to the learners</a>
    <main>
      <header>
        <div><p class="eyebrow">Class report</p><h1>${rubric.title}</h1></div>
        ${headlineFigures(overview)}
      </header>
      ${notices.length > 0 && html`<ul class="notices">${notices.map((notice) => html`<li>${notice}</li>`)}</ul>`}
      ${hasResults && html`<div class="charts">${scoresChart(overview)}${mistakesChart(mistakes, gradedRows(rows).length)}</div>`}
      ${attentionSection(rows)}
      ${learnersTable(overview, mistakes)}
      ${hasResults && passRatesChart(overview)}
    </main>`;
  const { code } = await transform(readPageAsset('table.ts'), { loader: 'ts', format: 'iife' });
  return htmlDocument(`${rubric.title}: class report`, 'class.css', body, code);
}

function headlineFigures({ rows, rubric }: ClassResults): Html {
  const stats = meanAndMedianScore(rows);
  const figure = (label: string, value: HtmlContent, rest?: string): Html =>
    html`<div><dt>${label}</dt><dd>${value}${rest && html` <small>${rest}</small>`}</dd></div>`;
  return html`<dl class="figures">
    ${figure('Graded', gradedRows(rows).length, `of ${rows.length}`)}
    ${figure('Median', stats?.median ?? '–', `of ${rubric.maxScore}`)}
    ${figure('Mean', stats?.mean ?? '–')}
    ${figure('Need attention', rows.filter(needsAttention).length)}
  </dl>`;
}

/** Learners who simply handed in nothing share one line, so that those with a problem to fix stand out. */
function attentionSection(rows: LearnerRow[]): HtmlContent {
  const noted = rows.filter(({ notes }) => notes.length > 0);
  const missing = rows.filter((row) => needsAttention(row) && row.notes.length === 0);
  if (noted.length + missing.length === 0) return undefined;
  const nameOf = (row: LearnerRow): Html => html`<bdi>${row.name || row.id}</bdi>`;
  const items = noted.map(
    (row) => html`<li>${statusBadge(statusOf(row))}<p>
      <strong>${hasReport(row) ? html`<a href="${linkPath(row, 'report.html')}">${nameOf(row)}</a>` : nameOf(row)}</strong>
      ${row.name && html`<span class="quiet">${row.id}</span>`} ${row.notes.join(' ')}</p></li>`,
  );
  const [first, rest] = [items.slice(0, MAX_ITEMS_BEFORE_COLLAPSING), items.slice(MAX_ITEMS_BEFORE_COLLAPSING)];
  const names = missing.map((row, index) => [index > 0 && ', ', nameOf(row)]);
  return html`<section class="card attention">
    <h2>Needs attention</h2>
    <ul>${first}${missing.length > 0 && html`<li>${statusBadge('missing')}<p>${names}</p></li>`}</ul>
    ${rest.length > 0 && html`<details><summary>${rest.length} more</summary><ul>${rest}</ul></details>`}
  </section>`;
}
