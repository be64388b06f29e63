import { LIMITS, MB } from '../../graders/base/limits.ts';
import type { Words } from '../../graders/run/language.ts';
import type { StopCause } from '../../graders/run/outcome.ts';

/** A program that does not load, or does not return. */
export const programHints = (words: Words): Record<StopCause, string> => ({
  'not-started': 'This part is still as the starter left it. Follow this step in docs/lab.md, and replace the TODO.',
  'missing-file':
    'The grader looks for each file by its name, directly inside student/. Check the name and the folder.',
  'missing-export': `${words.exportRule}. Check the spelling too: REGISTRY's keys are the names that the model uses, get_weather and get_time.`,
  'syntax-error':
    "The file cannot be read as a program. Look at the line named and the one before it, for a bracket, quote or comma that is missing. If a name is declared twice, delete the starter's.",
  'unknown-package': `The grader installs nothing, so that every learner is graded alike. You can import ${words.packages}.`,
  'bad-import': 'Only the files inside student/ are graded. Check the path, and keep any helper file in that folder.',
  'source-too-large': `Keep data, logs and copies of packages out of student/: the limit is ${LIMITS.sourceBytes / MB} MB of source.`,
  'uncaught-error':
    'Start at the line named. Print the values that it uses: one of them is probably not in the shape that you expect.',
  'process-exit': `Return a value or raise an error instead of ending the process (${words.exit}): whatever called your code needs to carry on.`,
  'time-limit':
    'The scripted model answers at once, so look for a loop whose condition never changes, or a wait that never ends.',
  'never-settles':
    'Something awaits a result that nothing will ever deliver. Check that every path resolves or rejects it.',
  'stdin-wait': 'Nobody types while the grader runs. Take out the prompt that waits for the keyboard.',
  'request-limit':
    'A tool loop ends when a reply asks for no tool. Check that you test each new reply, and that each result is added to the messages that you send.',
  'request-too-large':
    'Every message is sent again on each call. Look for a list or a string that grows without bound.',
  'output-flood':
    'Printing is fine, but this never stopped. Find the loop around it, and why its condition never changes.',
  'memory-limit': 'This lab needs very little memory. Look for a loop that keeps adding to a list or a string.',
});
