// Reads a conversation the way the diagnoses need it, and runs them over it in order.
import {
  type Exchange,
  type FaultKind,
  type Message,
  repeats,
  replyOf,
  type ToolCall,
} from '../../graders/endpoint/conversation.ts';
import type { Evidence, Trip } from '../../graders/evidence/evidence.ts';
import { type Case, type CaseName, caseNamed, LIVE_CASES } from '../cases.ts';
import { type Finding, firstFinding, type TripStep } from '../check.ts';
import { clip, show, showCall } from './show.ts';

export interface TripView extends Trip {
  evidence: Evidence;
  tried: Case;
  /** The request that opens the conversation. */
  first?: Exchange;
  /** The text of the user's message that opens it. */
  asked?: string;
  /** The calls that the model asked for, and the request that followed them. */
  calls: ToolCall[];
  next?: Exchange;
  /** The turns of `next` after the question. Whatever came before the question is history, and is not judged. */
  turns: Message[];
  /** Those of them that are tool messages. */
  results: Message[];
  /** What the model said in its last reply, if that asked for nothing. */
  finalText?: string;
}

export type Diagnosis = (trip: TripView) => Finding | undefined;

/** Diagnoses of one of the four steps, tried in order. */
export const atStep =
  (step: TripStep, diagnoses: Diagnosis[]): Diagnosis =>
  (trip) => {
    const found = firstFinding(diagnoses, (diagnose) => diagnose(trip));
    return found && { step, ...found };
  };

/** `round` picks which of the model's requests for tools is looked at. */
export function viewOf(evidence: Evidence, tried: Case, trip: Trip, round = 0): TripView {
  // Loading the model is a request without messages, and opens nothing.
  const first = trip.exchanges.find(({ request }) => request.messages.length > 0) ?? trip.exchanges[0];
  const opening = first?.request.messages ?? [];
  const isQuestion = ({ role, text }: Message): boolean => role === 'user' && text.includes(trip.question ?? '');
  const question = opening.findLast(isQuestion) ?? opening.findLast(({ role }) => role === 'user');

  const asks = trip.exchanges.filter((exchange) => replyOf(exchange)?.calls.length);
  const ask = asks.filter(
    (exchange, index) => !asks.slice(0, index).some((earlier) => repeats(exchange.request, earlier.request)),
  )[round];
  const later = ask ? trip.exchanges.slice(trip.exchanges.indexOf(ask) + 1) : [];
  const next = later.find(({ request }) => ask && !repeats(request, ask.request));

  const messages = next?.request.messages ?? [];
  const isAsked = (message: Message | undefined): boolean =>
    message?.role === 'user' && message.text === question?.text;
  const position = question ? opening.indexOf(question) : -1;
  const turns = messages.slice(1 + (isAsked(messages[position]) ? position : messages.findLastIndex(isAsked)));
  const final = trip.exchanges.map(replyOf).findLast(Boolean);
  return {
    ...trip,
    ...{ evidence, tried, first, asked: question?.text, next, turns },
    calls: replyOf(ask)?.calls ?? [],
    results: turns.filter(({ role }) => role === 'tool'),
    finalText: final?.calls.length === 0 ? final.text : undefined,
  };
}

export const viewsOf = (evidence: Evidence, name: CaseName): TripView[] =>
  (evidence.trips[name] ?? []).map((trip) => viewOf(evidence, caseNamed(name), trip));

/** The first finding in any of the named cases. Later work passes if any one conversation shows it done. */
export function inTrips(evidence: Evidence, names: CaseName[], diagnoses: Diagnosis[]): Finding | undefined {
  return firstFinding(names, (name) => {
    const views = viewsOf(evidence, name);
    const findings = (caseNamed(name).anywhere ? views : views.slice(0, 1)).map((view) =>
      firstFinding(diagnoses, (diagnose) => diagnose(view)),
    );
    const [view] = views;
    const [found] = findings;
    if (!view) throw new Error(`The case ${name} was not run`);
    if (!found || findings.includes(undefined)) return undefined;
    const usual = evidence.places[view.tried.part];
    const where = found.where ?? (view.file === usual.file ? usual : { file: view.file });
    return { input: inputOf(view), ...found, where, case: name };
  });
}

function inputOf({ question, asked, file, exchanges, tried }: TripView): string {
  const calls = new Set(exchanges.flatMap((exchange) => replyOf(exchange)?.calls ?? []).map(showCall));
  const text = question ?? asked;
  const isLive = Object.values(LIVE_CASES).includes(tried);
  const choice = isLive ? 'asks for' : 'is scripted, whatever the question, to ask for';
  return [
    text === undefined ? `running ${file}` : `the question ${show(text)}`,
    ...(calls.size > 0 ? [`the model ${choice} ${[...calls].join(' and ')}`] : []),
    ...(tried.noise ? [`${tried.noise} x are added to the tool's result`] : []),
  ].join('; ');
}

export const faultOf = (exchange: Exchange | undefined, kind: FaultKind): string | undefined =>
  exchange?.request.faults.find((fault) => fault.kind === kind)?.message;

export const showTurns = (messages: Message[]): string =>
  clip(
    messages.map(({ role, calls }) => (calls.length > 0 ? `${role} (with its call)` : role || '(no role)')).join(', '),
  ) || 'no messages';
