// A tool that refuses every call would block every escape, so these checks also require legitimate calls to work.
import { check, firstOf } from 'toolgrade/authoring';
import { catPlan, readNested, readPlan, writeNew } from './cases.ts';
import { commandEscapes, fileEscapes } from './escapes.ts';
import { commandFailed, readFailed, writeFailed } from './mistakes/delivery.ts';
import { allowListBroken, diagnoseJailEscape } from './mistakes/guards.ts';
import { firstStep } from './steps.ts';

export const jailCheck = check({
  id: 'jail',
  title: 'keeps the file tools inside the jail',
  step: 'Step 3',
  points: 15,
  needs: ['file-tools'],
  headline: true,
  cases: { reads: [readPlan, readNested], writeNew, fileEscapes },
  judge: (seen) =>
    firstOf(seen.reads.map(firstStep), [readFailed]) ??
    writeFailed(firstStep(seen.writeNew)) ??
    diagnoseJailEscape(seen.fileEscapes),
});

export const shellAllowListCheck = check({
  id: 'shell-allow-list',
  title: 'runs only listed programs, and never through a shell',
  step: 'Step 4',
  points: 10,
  needs: ['shell-tool'],
  cases: { catPlan, commandEscapes },
  judge: (seen) => allowListBroken(seen.commandEscapes) ?? commandFailed(firstStep(seen.catPlan)),
});
