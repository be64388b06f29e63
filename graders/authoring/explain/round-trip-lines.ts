// The lines of a round-trip's code at which its mistakes are made.
import type { Trip } from '../trip.ts';
import { declarationOf, firstLineOf, type LineFinder, lineInBlock, nearestLine, siblingField } from './lines.ts';
import { escapeRegExp } from './source.ts';

/** Matches code that gives a message this role, but not a type that lists the roles. */
const rolePattern = (role: string): string => `\\brole["']?\\s*[:=]\\s*["']${escapeRegExp(role)}["'](?!\\s*[|;])`;

const ADDS_TO_LIST = String.raw`\.(push|append|extend|unshift|insert)\(|\+= \[`;
const RESULT_MARK = `["'](tool_result|function_call_output)["']|${rolePattern('tool')}`;

/** The field of the request's body with this name, or else the body. */
export const requestField = (key: string): LineFinder =>
  nearestLine(
    new RegExp(
      `[{,(]\\s*["']?(${key})["']?\\s*([:,}]|=(?!=))(?!.*\\)\\s*(:|->).*[{:]$)|^\\s+["']?(${key})["']?\\s*(:.*|=.*)?,$`,
    ),
    /\bmodel["']?\s*[:=,]/,
  );

export const questionMessage = siblingField(nearestLine(new RegExp(rolePattern('user'))), /content/);

/** The line that builds the last message of the next request, which should be the result. */
export const resultMessage: LineFinder<Trip> = (trip, near) => {
  const role = trip.turns.at(-1)?.role ?? 'tool';
  const asSent = role === 'tool' ? RESULT_MARK : `^(?!.*\\b(question|task|prompt)\\b).*${rolePattern(role)}`;
  return nearestLine(
    new RegExp(asSent),
    new RegExp(RESULT_MARK),
    new RegExp(`(${ADDS_TO_LIST}).*(result|output|content)`, 'i'),
  )(trip, near);
};

export const resultContent = siblingField(resultMessage, /content|output["']?:/);
export const resultId = siblingField(resultMessage, /id["']?\s*[:=]/i);

/** The line that adds the model's own message to the history, or else the result, which that message should precede. */
export const echoedMessage = firstLineOf<Trip>(
  nearestLine(
    new RegExp(rolePattern('assistant')),
    new RegExp(`^(?!.*(\\brole\\b|result|\\($|\\{$)).*\\b(messages|history|conversation|input)\\s*(${ADDS_TO_LIST})`),
  ),
  resultMessage,
);

/** The line that picks the calls out of a reply. */
export const callsLoop = nearestLine(
  /\bfor\b.*(calls|content|output)\b/i,
  /tool_calls["'\]]*\[0\]/,
  /calls\b.*\.(map|forEach)\(/i,
);

/** The condition that decides whether a reply asks for a tool. */
export const callsTest = nearestLine(/\b(if|while)\b.*(tool_calls|_reason|\bcalls\b|tool_use)/, /\breturn\b/);

/** The line at which the model's arguments are read. */
export const argumentsRead = nearestLine(/\.arguments\b|["']arguments["']\s*[\])]/, /\.input\b|["']input["']\]/);

/** The line that returns or prints the answer. */
export const answerLine: LineFinder<Trip> = (trip, near) =>
  trip.question === null
    ? nearestLine(/\b(return|print)\b.*\b(content|text)\b/)(trip, near)
    : lineInBlock(
        declarationOf(trip.symbol),
        /\breturn\b.*\banswer\b/,
        /^\s*answer\b/,
        /\breturn\b.*\b(content|text)\b/,
        /\breturn\b/,
      )(trip, near);

/** A loop that has no condition to end it. */
export const endlessLoop = nearestLine(/\bwhile\W+(true|1)\b|\bfor \(.*;\s*;/i);
