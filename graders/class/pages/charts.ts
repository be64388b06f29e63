// The class page's charts. They are plain lists and tables, so that screen readers can read them and they fit any
// width.
import type { ClassResults } from '../learners/row.ts';
import { type CommonMistake, formatPercent, gradedRows, passRates, scoreDistribution } from '../render/statistics.ts';
import { cssPercent, type Html, html, progressBarHtml, scrollableTable } from './html.ts';

const MAX_MISTAKES = 5;

export function scoresChart(overview: ClassResults): Html {
  const tenths = scoreDistribution(overview);
  const max = Math.max(...tenths.map(({ count }) => count));
  const columns = tenths.map(
    ({ label, from, count }) => html`<li title="${label}: ${count}">
      <span class="unseen">${label}: ${count}</span>
      <span class="plot" aria-hidden="true"><span class="column" style="height:${cssPercent(count, max)}">${count > 0 && html`<b>${count}</b>`}</span></span>
      <span class="tick" aria-hidden="true">${from}</span>
    </li>`,
  );
  return html`<section class="card scores">
    <h2>Scores <small>learners, by percentage</small></h2>
    <ol class="histogram">${columns}</ol>
  </section>`;
}

export function mistakesChart(mistakes: CommonMistake[], graded: number): Html {
  const max = Math.max(...mistakes.map(({ rows }) => rows.length));
  const bars = mistakes.map(
    ({
      code,
      rows,
      isRequired,
      message,
    }) => html`<li><button type="button" data-mistake="${code}" aria-pressed="false" title="${message}">
      <span class="what"><code>${code}</code> <span class="quiet">${!isRequired && '(not required) '}${message}</span></span>
      ${progressBarHtml(rows.length, max)}
      <span class="count"><b>${rows.length}</b> <span class="quiet">of ${graded}</span></span>
    </button></li>`,
  );
  const rest = bars.slice(MAX_MISTAKES);
  return html`<section class="card mistakes">
    <h2>Most common mistakes ${bars.length > 0 && html`<small>choose one to see who made it</small>`}</h2>
    ${bars.length > 0 ? html`<ol>${bars.slice(0, MAX_MISTAKES)}</ol>` : html`<p>No check failed.</p>`}
    ${rest.length > 0 && html`<details><summary>${rest.length} more</summary><ol>${rest}</ol></details>`}
  </section>`;
}

export function passRatesChart(overview: ClassResults): Html {
  const graded = gradedRows(overview.rows).length;
  const rows = passRates(overview).map((rate) => {
    const parts = (['passed', 'failed', 'blocked'] as const).map(
      (status) => html`<span class="${status}" style="width:${cssPercent(rate[status], graded)}"></span>`,
    );
    return html`<tr>
      <th scope="row"><code>${rate.id}</code> <span class="quiet">${rate.title}</span></th>
      <td class="quiet">${rate.tier === 'required' ? rate.labStep : rate.tier}</td>
      <td><span class="stack" aria-hidden="true">${parts}</span></td>
      <td class="number">${formatPercent(rate.passed, graded)}</td>
      <td class="number">${rate.failed}</td>
      <td class="number">${rate.blocked}</td>
    </tr>`;
  });
  const heads = ['passed', 'failed', 'blocked'].map(
    (status) => html`<th scope="col" class="number"><i class="key ${status}"></i>${status}</th>`,
  );
  const table = html`<table>
    <thead><tr><th scope="col">Check</th><th scope="col">Step</th><td></td>${heads}</tr></thead>
    <tbody>${rows}</tbody>
  </table>`;
  return html`<section class="card rates"><h2>Pass rate by check</h2>${scrollableTable('Pass rate by check', table)}</section>`;
}
