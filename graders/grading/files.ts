import { jsonFile } from '../base/write.ts';
import { renderReport } from '../render/report.ts';
import { maskedThroughout } from '../submission/secrets.ts';
import type { Grading } from './grade.ts';

/** The files of one grading, by name. The result is last, so that where it exists the others do too. */
export const gradingFiles = (
  { result, evidence, submission }: Grading,
  preface = '',
): Record<'evidence.json' | 'report.md' | 'result.json', string> => ({
  'evidence.json': `${JSON.stringify(maskedThroughout(evidence, submission.secrets))}\n`,
  'report.md': renderReport(result, preface),
  'result.json': jsonFile(result),
});
