import { join } from 'node:path';
import { jsonFile } from '../base/write.ts';
import { markdownText } from '../render/escape.ts';
import { blocks, list } from '../render/markdown.ts';
import { failureDetail, notesOf } from '../render/report.ts';
import { scoreLine } from '../render/wording.ts';
import { nextCheck, requiredChecks } from '../result/result.ts';
import type { Platform } from './platform.ts';

/** Gradescope's `results.json`, in the output folder. */
export const gradescope: Platform = (result, { out, preface }) => {
  const bonus = result.checks
    .filter(({ tier }) => tier === 'bonus')
    .map(({ id, status, hint, message }) => `${id}: ${status}. ${markdownText(hint ?? message ?? '')}`);
  const tests = requiredChecks(result).map((check) => ({
    name: `${check.id}: ${check.title}`,
    score: check.points,
    max_score: check.maxPoints,
    status: check.status === 'passed' ? 'passed' : 'failed',
    output: failureDetail(check),
    output_format: 'md',
    visibility: 'visible',
  }));
  const heading = blocks(preface, `**${scoreLine(result)}**`);
  const results =
    result.score === null
      ? { output: blocks(heading, markdownText(nextCheck(result)?.message ?? '')) }
      : {
          score: result.score,
          output: blocks(
            heading,
            notesOf(result),
            bonus.length > 0 && 'Bonus points are not part of this score.',
            list(bonus),
          ),
          tests,
        };
  return { files: { [join(out, 'results.json')]: jsonFile({ ...results, output_format: 'md' }) } };
};
