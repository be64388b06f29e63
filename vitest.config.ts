import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    projects: [
      {
        // The project's own tests: `npm test`.
        test: {
          name: 'toolgrade',
          include: ['tests/**/*.test.ts'],
          globalSetup: 'tests/support/build.ts',
          testTimeout: 180_000,
          hookTimeout: 180_000,
          maxConcurrency: 2,
        },
      },
      // The learner's work, one test a check: `npm run test:lab`.
      { test: { name: 'lab', include: ['lab.test.ts'] } },
    ],
  },
});
