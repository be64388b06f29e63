// Reads the instructor's own Canvas export or Moodle worksheet.
import { InputError } from '../../base/errors.ts';
import { readSheet, type Sheet, squash } from '../sheets/sheet.ts';
import { isCanvasHeader, readCanvasExport } from './canvas-export.ts';
import type { Clues, Gradebook } from './gradebook.ts';
import { isMoodleHeader, readMoodleWorksheet } from './moodle-worksheet.ts';

export function readGradebook(path: string, clues: Clues): Gradebook {
  const wanted = "Canvas's Student and ID, or Moodle's Identifier,";
  const sheet = readSheet(path, wanted, (cells, next) => isCanvasHeader(cells) || isMoodleHeader(cells, next));
  const chosen = clues.named === undefined ? undefined : columnCalled(sheet, clues.named);
  return (isCanvasHeader(sheet.header) ? readCanvasExport : readMoodleWorksheet)(sheet, chosen, clues);
}

function columnCalled({ path, header }: Sheet, name: string): number {
  const fitting = header.flatMap((cell, column) =>
    [cell, cell.replace(/\(\d+\)$/, '')].some((text) => squash(text) === squash(name)) ? column : [],
  );
  if (fitting[0] !== undefined && fitting.length === 1) return fitting[0];
  throw new InputError(`${path} has ${fitting.length} columns called "${name}". Its columns: ${header.join(', ')}`);
}
