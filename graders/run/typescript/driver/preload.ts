// Node loads this before any program that a submission starts, through NODE_OPTIONS. It sends connections to the mock
// server, sets up the spies that record calls of the learner's functions, and lets Node run TypeScript as tsx does.
import { createRequire, register } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isMainThread } from 'node:worker_threads';
import { conditions, readConditions } from './channel.ts';
import { hookChildren } from './children.ts';
import { redirectConnections } from './connections.ts';
import { Spies } from './spy.ts';

const entry = (isMainThread ? process.argv[1] : process.env.TOOLGRADE_WORKER) ?? '';

readConditions();
if (/\.[cm]?tsx?$/.test(entry)) {
  const requireInProject = createRequire(join(conditions.project, 'package.json'));
  process.setSourceMapsEnabled(true);
  requireInProject('tsx/cjs/api').register();
  register('tsx/esm', pathToFileURL(join(conditions.project, 'package.json')), { data: {} });
}
if (entry && conditions.spies.length > 0 && !entry.includes('node_modules'))
  register(pathToFileURL(join(__dirname, 'spy-loader.cjs')), { data: entry });
const mayHaveOtherProcesses = (): boolean => true;
redirectConnections(mayHaveOtherProcesses);
hookChildren();
Object.defineProperty(globalThis, '__toolgradeSpies', { value: new Spies() });
