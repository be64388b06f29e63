import { existsSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { InputError } from '../base/errors.ts';
import { sampleTests, starterTests } from '../grade/prove/prove.ts';
import { terminalText } from '../report/escape.ts';
import { STATUS_ICONS } from '../report/terminal.ts';
import { print } from './console.ts';
import { isolationForOwnCode } from './isolation.ts';
import { type CourseFlags, courseFromFlags } from './options.ts';

/** `toolgrade prove`: tests a lab by grading its starters, solutions and samples against their expected verdicts. */
export async function proveCommand(
  folderArgument: string | undefined,
  flags: CourseFlags & { jobs: number },
): Promise<number> {
  const course = await courseFromFlags(flags);
  const folder = folderArgument ?? join('fixtures', course.lab.id);
  if (!existsSync(folder))
    throw new InputError(`No such folder: ${folder}. Name the folder that holds the lab's solution and samples.`);
  const samples = sampleTests(folder);
  if (samples.length === 0)
    throw new InputError(`${folder} contains no sample. A solution is a folder that has student/.`);
  const isolation = await isolationForOwnCode(flags);

  const proofs = [...starterTests(course), ...samples];
  const exitStatuses = await pLimit(flags.jobs).map(proofs, async (proof) => {
    const { grading, problems } = await proof.run({ course, isolation });
    print(
      [
        `${problems.length > 0 ? STATUS_ICONS.failed : STATUS_ICONS.passed} ${terminalText(proof.name)}`,
        ...problems.map((problem) => `    ${terminalText(problem)}`),
      ].join('\n'),
    );
    // The status is 2 if the grader failed, 1 if the verdict is not the expected one, and otherwise 0.
    return grading.result.score === null ? 2 : Math.min(problems.length, 1);
  });
  print(`\n${exitStatuses.filter((status) => status === 0).length} of ${proofs.length} get their expected verdicts.`);
  return Math.max(...exitStatuses);
}
