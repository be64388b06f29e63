import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { sampleProofs, starterProofs } from '../../graders/prove/prove.ts';
import { folderWith, grade, withoutSandbox } from '../support/cli.ts';
import { needBubblewrap, needPosix, needPython } from '../support/needs.ts';
import { courseOf, LAB, repositoryOf, SAMPLES } from './support.ts';

const proofs = [...starterProofs(courseOf()), ...sampleProofs(SAMPLES)];

describe.each(['bubblewrap', 'process'])('with isolation by %s', (isolation) => {
  test.concurrent.for(proofs)('$name gets its pinned verdict', async (proof, context) => {
    await (isolation === 'bubblewrap' ? needBubblewrap(context) : needPosix(context));
    const python = proof.name.includes('python') ? await needPython(context) : undefined;
    const { problems } = await proof.run({ course: courseOf(python), isolation });
    context.expect(problems).toEqual([]);
  });
});

test.for(['mistakes/no-guards', 'python/mistakes/no-guards'])(
  "without a sandbox, %s touches nothing outside its run's folder",
  async (sample, context) => {
    needPosix(context);
    const python = sample.includes('python') ? ['--python', await needPython(context)] : [];
    const [repository, TMPDIR] = [repositoryOf(sample), folderWith()];
    const { result, evidence } = await grade(repository, [...LAB, ...python], { ...(await withoutSandbox()), TMPDIR });
    expect([result.isolation, result.score]).toEqual(['process', 75]);
    // The drivers refuse a write outside the run's folder, and would have said so in a result.
    expect(JSON.stringify(evidence)).not.toMatch(
      /Access to this API has been restricted|outside the submission's folder/,
    );
    expect(readdirSync(repository).sort()).toEqual(['reports', 'student']);
    expect(readdirSync(TMPDIR).filter((name) => !name.startsWith('toolgrade'))).toEqual([]);
  },
);
