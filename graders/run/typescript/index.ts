import { join } from 'node:path';
import { LIMITS, MB } from '../../base/limits.ts';
import type { Language, Part, Unit } from '../language.ts';
import { placeOf } from '../places.ts';
import { type Launch, NODE_FILES, type Workspace } from '../sandbox.ts';
import { bundle } from './bundle.ts';
import { driverKit, PACKAGES } from './kit.ts';
import { findModule } from './resolve.ts';

const STEMS: Record<Part, string> = {
  tools: 'tools',
  ollama: 'roundtrip-ollama',
  anthropic: 'roundtrip-anthropic',
};

export const typescript: Language = {
  words: {
    language: 'TypeScript',
    getWeather: 'getWeather',
    runTool: 'runTool',
    roundTrip: 'roundTrip',
    answerRule: 'roundTrip returns { answer, inputTokens }, where answer is a string',
    argumentsRule: 'A tool takes one object that holds all of its arguments',
    replyRule: 'Await both the response and its json()',
    parse: 'JSON.parse',
    stringify: 'JSON.stringify',
    object: 'an object',
    evaluators: 'eval or new Function',
    exit: 'process.exit',
    zoneRule: 'Date formats take it as the option timeZone, with a capital Z, and pass over any other spelling',
    exportRule: 'The grader imports it by that exact name, so it needs the export keyword',
    packages: `Node's own modules and ${PACKAGES.join(', ')}`,
  },

  async prepare(submission) {
    const kit = await driverKit();
    const fileOf = (part: Part): string => findModule(submission, STEMS[part]) ?? `${STEMS[part]}.ts`;
    const declared = (part: Part, name: string) =>
      placeOf(submission, fileOf(part), new RegExp(`(function|const|let) ${name}\\b`));

    const tools = bundle(submission, fileOf('tools'));
    const bundles = new Map<Part, Promise<Unit>>([['tools', tools]]);
    async function units(part: Part): Promise<[Unit]> {
      const watched = 'failure' in (await tools) ? undefined : fileOf('tools');
      const unit = bundles.get(part) ?? bundle(submission, fileOf(part), watched);
      bundles.set(part, unit);
      return [await unit];
    }

    return {
      form: 'function',
      launch: (workspace) => launch(kit, workspace),
      units,
      places: {
        getWeather: declared('tools', 'getWeather'),
        getTime: declared('tools', 'get_?[Tt]ime'),
        weatherSchema: declared('tools', 'WEATHER_SCHEMA'),
        timeSchema: declared('tools', 'TIME_SCHEMA'),
        registry: declared('tools', 'REGISTRY'),
        ollama: declared('ollama', 'roundTrip'),
        anthropic: declared('anthropic', 'roundTrip'),
        reflection: { file: 'reflection.md' },
      },
    };
  },
};

function launch(kit: string, { root, isolation }: Workspace): Launch {
  // On Linux the grader weighs the process instead: any V8 flag voids Node's own code cache, and slows each start.
  const heap = process.platform === 'linux' ? [] : [`--max-old-space-size=${LIMITS.memoryBytes / MB}`];
  const permissions = isolation === 'process' ? permissionFlags(kit, root) : [];
  const args = ['--no-warnings', ...heap, ...permissions, join(kit, 'driver.cjs')];
  return { command: process.execPath, args, cwd: root, env: {}, reads: [...NODE_FILES, kit] };
}

/** Without a sandbox, Node's permission model at least keeps a submission's file operations inside its copy. */
function permissionFlags(kit: string, root: string): string[] {
  const known = (flag: string): boolean => process.allowedNodeEnvironmentFlags.has(flag);
  return [
    known('--permission') ? '--permission' : '--experimental-permission',
    ...['--allow-net', '--allow-child-process', '--allow-worker'].filter(known),
    ...[kit, root].map((folder) => `--allow-fs-read=${folder}`),
    `--allow-fs-write=${root}`,
  ];
}
