// The lines of an agent at which its mistakes are made. Functions are found by the handout's names for them.
import { declarationOf, type LineFinder, lineInBlock, nearestLine } from 'toolgrade/diagnoses';
import type { LoopStep } from '../steps.ts';

/** Looks inside the function of the tool that the model asked for. */
export const lineInToolFunction =
  (...patterns: RegExp[]): LineFinder<LoopStep> =>
  (step, near) =>
    lineInBlock(declarationOf(step.requested[0]?.name ?? 'read_file'), ...patterns)(step, near);

/** Looks inside the learner's function that checks whether a path is in the allowed folder. */
export const lineInPathCheckFunction = (...patterns: RegExp[]): LineFinder =>
  lineInBlock(declarationOf('in_jail'), ...patterns);

export const IF_KEYWORD_PATTERN = /\bif\b/;
export const PATH_RESOLVING_CALL_PATTERN = /\b(resolve|realpath(Sync)?|abspath|normpath|join)\(/;
export const SUBPROCESS_CALL_PATTERN = /\b(spawn|exec|execFile|execa)(Sync)?\(|subprocess\./;

export const toolResultLine = lineInToolFunction(/\breturn\b.*(slice|\[.*:.*\]|std(out|err)|read)/, /\breturn\b/);
export const errorHandlerLine = nearestLine(/(=|return\b|content).*\b(e|err|error|exc)\b(?!\W*:)/);
export const agentLoopLine: LineFinder = (run, near) =>
  lineInBlock(declarationOf(run.symbol), /^\s*(for|while)\b/)(run, near);
