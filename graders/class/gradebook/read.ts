// Reads the instructor's own Canvas export or Moodle worksheet.
import { InputError } from '../../base/errors.ts';
import { lettersAndDigits, readSheet, type Sheet } from '../sheets/sheet.ts';
import { isCanvasHeader, readCanvasExport } from './canvas-export.ts';
import type { Gradebook, GradebookHints } from './gradebook.ts';
import { isMoodleHeader, readMoodleWorksheet } from './moodle-worksheet.ts';

export function readGradebook(path: string, hints: GradebookHints): Gradebook {
  const wanted = "Canvas's Student and ID, or Moodle's Identifier,";
  const sheet = readSheet(path, wanted, (cells, next) => isCanvasHeader(cells) || isMoodleHeader(cells, next));
  const chosen = hints.named === undefined ? undefined : findColumnByName(sheet, hints.named);
  return (isCanvasHeader(sheet.header) ? readCanvasExport : readMoodleWorksheet)(sheet, chosen, hints);
}

function findColumnByName({ path, header }: Sheet, name: string): number {
  const fitting = header.flatMap((cell, column) =>
    [cell, cell.replace(/\(\d+\)$/, '')].some((text) => lettersAndDigits(text) === lettersAndDigits(name))
      ? column
      : [],
  );
  if (fitting[0] !== undefined && fitting.length === 1) return fitting[0];
  throw new InputError(`${path} has ${fitting.length} columns called "${name}". Its columns: ${header.join(', ')}`);
}
