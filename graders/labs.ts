// The one file of the engine that knows the built-in labs. It hands them to the command line and the library.
import * as labs from '../checks/index.ts';
import * as authoring from './authoring.ts';
import { lazy } from './base/lazy.ts';
import * as diagnoses from './diagnoses.ts';
import type { BuiltInLabs } from './lab/course/load.ts';

export const BUILT_INS: BuiltInLabs = {
  labs: [lazy(labs.toolUse), lazy(labs.agentLoop)],
  entries: { 'toolgrade/authoring': authoring, 'toolgrade/diagnoses': diagnoses, 'toolgrade/labs': labs },
};
