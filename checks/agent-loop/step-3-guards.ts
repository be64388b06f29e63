// The checks of the agent's two guards: the jail (the folder that its tools must stay in), and the list of programs.
// A tool that refuses every call would block every escape, so these checks also require legitimate calls to work.
import { type Check, check, firstOf } from 'toolgrade/authoring';
import { attemptsIn } from './batch.ts';
import { fileEscapes, programEscapes, shellEscapes } from './escapes.ts';
import { commandFailed, fileCallFailed } from './mistakes/delivery.ts';
import { allowListBroken, jailBroken } from './mistakes/guards.ts';
import { textWrittenBy } from './steps.ts';
import { commands, ordinaryPaths } from './tool-cases.ts';

export const guardChecks = (): Check[] => [
  check({
    id: 'jail',
    title: 'keeps the file tools inside the jail',
    step: 'Step 3',
    points: 15,
    needs: ['file-tools'],
    headline: true,
    cases: { ordinaryPaths, fileEscapes },
    judge(seen) {
      // A file that was written got past the guard, and file-tools judges its text.
      const unwritten = attemptsIn(seen.ordinaryPaths).filter((step) => !textWrittenBy(step, step.requested[0]));
      return firstOf(unwritten, [fileCallFailed]) ?? jailBroken(attemptsIn(seen.fileEscapes));
    },
  }),
  check({
    id: 'shell-allow-list',
    title: 'runs only listed programs, and never through a shell',
    step: 'Step 4',
    points: 10,
    needs: ['shell-tool'],
    cases: { commands, programEscapes, shellEscapes },
    judge(seen) {
      const ordinary = attemptsIn(seen.commands);
      const didCatStart = ordinary.some(({ started }) => started.some(({ argv }) => argv.join().includes('plan.txt')));
      const escapes = [seen.programEscapes, seen.shellEscapes].flatMap(attemptsIn);
      return allowListBroken(escapes) ?? (didCatStart ? undefined : firstOf(ordinary, [commandFailed]));
    },
  }),
];
