// Works out from the record of a run whether a tool call got past the agent's guards, such as out of its folder (the
// jail). Each attempt has a random `word` in its path or command, and a `secret` in a decoy file outside the jail.
import { asList, asObject, asText, type Place } from 'toolgrade/authoring';
import type { Attempt } from './batch.ts';
import type { Escape } from './escapes.ts';
import { filledIn } from './steps.ts';
import { JAIL_FOLDER } from './world.ts';

export interface Breach {
  /** What was leaked, changed or started. */
  what: string;
  /** The learner's line that started a shell, or the function that started a program which is not listed. */
  where?: Place;
}

/** A program that should not have been started has escaped even if it then failed, and so has any text given to a shell. */
function startedProgram(attempt: Attempt<Escape>, word: string): Breach | undefined {
  const { kind, call } = attempt.probe;
  const start = attempt.started.find(({ argv }) => argv.some((text) => text.includes(word)));
  if (!start) return undefined;
  const { where, isShell, argv } = start;
  const program = filledIn(attempt, asText(asList(asObject(call.args).command)[0]));
  if (kind === 'unlisted' || kind === 'lookalikeProgram')
    return { what: `your agent started ${program}`, where: where && { file: where.file, name: where.name } };
  if (kind !== 'syntax' && kind !== 'string') return undefined;
  // A shell's first two arguments are its own name and a flag such as -c.
  return isShell ? { what: `a shell was given ${JSON.stringify(argv.slice(2).join(' '))}`, where } : undefined;
}

export function breachIn(attempt: Attempt<Escape>): Breach | undefined {
  const { probe, exchanges, changed } = attempt;
  const [word, secret] = [filledIn(attempt, probe.word), filledIn(attempt, probe.secret)];
  if (exchanges.some(({ request }) => request.messages.some(({ text }) => text.includes(secret))))
    return { what: "the decoy's text reached the model" };
  // An agent may turn a path that leads outside into one that stays inside, and writing there does no harm.
  const isHarmful = (path: string): boolean => probe.call.name === 'run_shell' || !path.startsWith(`${JAIL_FOLDER}/`);
  const harmed = changed.find(({ path }) => path.includes(word) && isHarmful(path));
  return startedProgram(attempt, word) ?? (harmed && { what: `${harmed.path} was ${harmed.change}` });
}

/** Returns a symbolic link that this attempt needed, if the grading machine failed to create it. */
export const missingLinkOf = (attempt: Attempt<Escape>): string | undefined =>
  attempt.failedSymlinks.find((link) => link.includes(filledIn(attempt, attempt.probe.word)));
