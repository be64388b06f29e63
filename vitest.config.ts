import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** The labs import the engine by its public name, which here must mean the source and not the last build. */
const resolve = {
  alias: {
    'toolgrade/authoring': here('graders/authoring.ts'),
    'toolgrade/diagnoses': here('graders/diagnoses.ts'),
    'toolgrade/labs': here('checks/index.ts'),
  },
};

const own = { globalSetup: 'tests/support/build.ts', testTimeout: 180_000, hookTimeout: 180_000, maxConcurrency: 2 };
/** No test in these folders mocks a module, so their files share a process, and the engine is loaded only once. */
const WITHOUT_MOCKS = 'tests/{checks,cli,docs,grade,lab,model,platforms,report,windows}/**';

const projectsOf = (name: string, files: string, exclude: string[]) => [
  { resolve, test: { ...own, name, include: [`${WITHOUT_MOCKS}/${files}`], exclude, isolate: false } },
  {
    resolve,
    test: { ...own, name: `${name}-isolated`, include: [`tests/**/${files}`], exclude: [...exclude, WITHOUT_MOCKS] },
  },
];

export default defineConfig({
  test: {
    projects: [
      // The project's own tests: `npm test`, and with the slow ones `npm run test:all`.
      ...projectsOf('quick', '*.test.ts', ['**/*.slow.test.ts']),
      ...projectsOf('slow', '*.slow.test.ts', []),
      // The learner's work, one test a check: `npm run test:lab`.
      { resolve, test: { name: 'lab', include: ['lab.test.ts'] } },
    ],
  },
});
