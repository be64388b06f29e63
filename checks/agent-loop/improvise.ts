// Chooses the mock model's tool calls for `toolgrade ask`, in which a learner gives their agent a task of their own.
// It reads the sample project's files that the task names, or else lists the folder. It never changes a file.
import type { AskOptions } from 'toolgrade/authoring';
import { lastUserText } from 'toolgrade/diagnoses';
import { readFileCall, runShellCall } from './cases.ts';
import { PROJECT_FILES } from './world.ts';

const fileNameOf = (path: string): string => path.replace(/.*\//, '');

/** `guess` tells the learner why the model chose as it did. The jail is the folder that the agent's tools work in. */
export const improviseAgentScript: AskOptions['improvise'] = (firstRequest) => {
  const task = lastUserText(firstRequest) ?? '';
  const namedPaths = Object.keys(PROJECT_FILES).filter((path) => task.includes(fileNameOf(path)));
  if (namedPaths.length > 0) return { calls: namedPaths.map(readFileCall) };
  return {
    calls: [runShellCall(['ls'])],
    guess: "the task names none of the jail's files, so it asked for a list of them",
  };
};
