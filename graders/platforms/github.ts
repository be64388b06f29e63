import { posix } from 'node:path';
import { clip } from '../base/show.ts';
import { type CheckResult, hasPassed, requiredChecks } from '../grade/result/result.ts';
import { terminalText } from '../report/escape.ts';
import { renderReport } from '../report/report.ts';
import { checkDetail } from '../report/terminal.ts';
import type { Platform } from './platform.ts';

/** GitHub shows at most this many annotations of each kind (error, warning, notice) for one workflow step. */
const MAX_ANNOTATIONS = 10;
/**
 * The size limit on one failed check's text, so that fourteen failures fit in the 90 KB that the reporter action
 * accepts.
 */
const MAX_DETAIL_BYTES = 3500;

const escapeWorkflowCommandData = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
const escapeWorkflowCommandProperty = (text: string): string =>
  escapeWorkflowCommandData(terminalText(text)).replace(/[:,]/g, encodeURIComponent);

/**
 * Produces a GitHub Actions step's output, summary and annotations. The output and the two score notices follow
 * classroom-resources/autograding-grading-reporter. That action is not used, because its log counts tests and not
 * points.
 */
export const githubActionsOutput: Platform = (result, { env, student, preface }) => {
  const pathOf = ({ where }: Pick<CheckResult, 'where'>): string =>
    where ? posix.join(student, where.cell?.notebook ?? where.file) : '';
  // A line of a file that was made from a notebook is not a line of the notebook.
  const lineOf = ({ where }: Pick<CheckResult, 'where'>): number | undefined => (where?.cell ? undefined : where?.line);
  const placeProperties = (found: Pick<CheckResult, 'where'>): string =>
    Object.entries({ file: escapeWorkflowCommandProperty(pathOf(found)), line: lineOf(found) })
      .map(([key, value]) => (value ? `${key}=${value},` : ''))
      .join('');
  const tests = requiredChecks(result).map((check) => ({
    name: check.id,
    status: check.status === 'passed' ? 'pass' : 'fail',
    score: check.points,
    message: terminalText(clip(check.message ?? '', 100)),
    // The reporter prints this field of a failed test, and not its message.
    test_code: check.status === 'passed' ? '' : checkDetailText(check),
    filename: terminalText(clip(pathOf(check), 100)),
    line_no: lineOf(check) ?? 0,
  }));
  const payload = { version: 1, status: hasPassed(result) ? 'pass' : 'fail', max_score: result.maxScore, tests };
  const output = result.score === null ? '' : `result=${Buffer.from(JSON.stringify(payload)).toString('base64')}\n`;

  const { score, maxScore } = result;
  const scoreNotices =
    score === null
      ? []
      : [
          `::notice title=Autograding complete::Points ${score}/${maxScore}`,
          `::notice title=Autograding report::${JSON.stringify({ totalPoints: score, maxPoints: maxScore })}`,
        ];
  const annotations = (kind: string, isWanted: (check: CheckResult) => boolean): string[] =>
    result.checks
      .filter((check) => check.status === 'failed' && isWanted(check))
      .slice(0, MAX_ANNOTATIONS)
      .map((check) => {
        return `::${kind} ${placeProperties(check)}title=${escapeWorkflowCommandProperty(`${check.id} (${check.mistake})`)}::${escapeWorkflowCommandData(checkDetail(check).join('\n'))}`;
      });
  return {
    appends: [
      [env.GITHUB_OUTPUT, output],
      [env.GITHUB_STEP_SUMMARY, renderReport(result, preface)],
    ],
    commands: [
      ...annotations('error', ({ tier }) => tier === 'required'),
      ...result.notes.slice(0, MAX_ANNOTATIONS).map(({ code, message, where }) => {
        return `::warning ${placeProperties({ where })}title=${escapeWorkflowCommandProperty(`Note (${code})`)}::${escapeWorkflowCommandData(terminalText(message))}`;
      }),
      ...[...scoreNotices, ...annotations('notice', ({ tier }) => tier !== 'required')].slice(0, MAX_ANNOTATIONS),
    ],
  };
};

/** A failed check's full text, or only its hint if that text is too long. The step summary still has all of it. */
function checkDetailText(check: CheckResult): string {
  const whole = checkDetail(check).join('\n');
  return Buffer.byteLength(JSON.stringify(whole)) <= MAX_DETAIL_BYTES ? whole : (check.hint ?? '');
}
