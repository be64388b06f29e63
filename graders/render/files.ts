import type { Grading } from '../grade.ts';
import { renderReport } from './report.ts';

export const jsonFile = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** The files of one grading, by name. The result is last, so that where it exists the others do too. */
export const gradingFiles = (grading: Grading, preface = ''): Record<string, string> => ({
  'evidence.json': `${JSON.stringify(grading.evidence)}\n`,
  'report.md': renderReport(grading, preface),
  'result.json': jsonFile(grading.result),
});
