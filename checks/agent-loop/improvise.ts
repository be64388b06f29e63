// What the scripted model asks for when the task is the learner's own. It only ever looks, and only inside the jail.
import type { AskOptions } from 'toolgrade/authoring';
import { lastUserText } from 'toolgrade/diagnoses';
import { readFileCall, runShellCall } from './cases.ts';
import { PROJECT_FILES } from './world.ts';

export const improviseAgentScript: AskOptions['improvise'] = (opening) => {
  const task = lastUserText(opening) ?? '';
  const named = Object.keys(PROJECT_FILES).filter((path) => task.includes(path.replace(/.*\//, '')));
  if (named.length > 0) return { calls: named.map(readFileCall) };
  return {
    calls: [runShellCall(['ls'])],
    guess: "the task names none of the jail's files, so it asked for a list of them",
  };
};
