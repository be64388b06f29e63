// The lines of an agent at which its mistakes are made. Functions are found by the handout's names for them.
import { declarationOf, type LineFinder, lineInBlock, nearestLine } from 'toolgrade/diagnoses';
import type { LoopStep } from '../steps.ts';

/** Looks inside the function of the tool that the model asked for. */
export const inTool =
  (...patterns: RegExp[]): LineFinder<LoopStep> =>
  (step, near) =>
    lineInBlock(declarationOf(step.requested[0]?.name ?? 'read_file'), ...patterns)(step, near);

export const inPathGuard = (...patterns: RegExp[]): LineFinder => lineInBlock(declarationOf('in_jail'), ...patterns);

export const CONDITION = /\bif\b/;
export const RESOLVES_PATH = /\b(resolve|realpath(Sync)?|abspath|normpath|join)\(/;
export const STARTS_PROGRAM = /\b(spawn|exec|execFile|execa)(Sync)?\(|subprocess\./;

export const toolResultLine = inTool(/\breturn\b.*(slice|\[.*:.*\]|std(out|err)|read)/, /\breturn\b/);
export const errorHandler = nearestLine(/(=|return\b|content).*\b(e|err|error|exc)\b(?!\W*:)/);
export const stepLoop: LineFinder = (run, near) =>
  lineInBlock(declarationOf(run.symbol), /^\s*(for|while)\b/)(run, near);
