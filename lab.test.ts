import { testLab } from './graders/vitest.ts';

testLab(process.env.TOOLGRADE_SUBMISSION);
