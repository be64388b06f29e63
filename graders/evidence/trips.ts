import type { Case } from '../../checks/cases.ts';
import { asObject } from '../base/json.ts';
import { advertises, replyOf } from '../endpoint/conversation.ts';
import { returnedValue } from '../run/outcome.ts';
import type { Observation, Task } from '../run/run.ts';
import type { Runner } from '../run/runner.ts';
import type { Trip } from './evidence.ts';

type Attempt = Pick<Case, 'part' | 'question' | 'tools' | 'noise' | 'anywhere'> & Partial<Pick<Case, 'turns'>>;

/** Runs the learner's round-trip on one case, and returns its conversations, the most telling first. */
export async function runCase(runner: Runner, tried: Attempt, task: Pick<Task, 'model' | 'follower'>): Promise<Trip[]> {
  const { question, noise } = tried;
  const units = await runner.program.units(tried.part);
  const trips: Trip[] = [];
  for (const unit of tried.anywhere ? units : units.slice(0, 1)) {
    const observation = await runner.run(unit, { ...task, command: { op: 'roundTrip', question }, noise });
    trips.push(
      ...(runner.program.form === 'script'
        ? printed(unit.file, observation)
        : [returned(unit.file, question, observation)]),
    );
  }
  return trips.sort((a, b) => relevance(b, tried) - relevance(a, tried));
}

function returned(file: string, question: string, { conversations, ...seen }: Observation): Trip {
  const { answer, inputTokens = null } = asObject(returnedValue(seen.outcome));
  return { file, question, ...conversations[0], ...seen, answer, inputTokens };
}

/** A script that went on to another conversation got through the ones before it, however it ended. */
function printed(file: string, { conversations, ...seen }: Observation): Trip[] {
  return conversations.map((conversation, index) => ({
    file,
    question: null,
    ...conversation,
    ...seen,
    outcome: index < conversations.length - 1 ? { kind: 'returned', bytes: 0 } : seen.outcome,
    answer: seen.output,
  }));
}

/**
 * A conversation tells more if it advertises the case's tools, if it goes on after a reply or the program stops in it,
 * and if the model, which may be a real one, asked for the tool in question.
 */
function relevance({ exchanges, outcome }: Trip, { tools, turns }: Attempt): number {
  const [first] = exchanges;
  if (first && tools.every((name) => advertises(first.request, name))) {
    const wasAsked = replyOf(first)?.calls[0]?.name === turns?.[0]?.[0]?.name;
    return (exchanges.length > 1 || outcome.kind === 'stopped' ? 4 : 2) + Number(wasAsked);
  }
  return outcome.kind === 'stopped' && outcome.cause !== 'missing-file' ? 1 : 0;
}
