import { join } from 'node:path';
import { MachineError } from '../../base/errors.ts';
import { type Submission, textOf } from '../../submission/submission.ts';
import type { Language, Part, Unit } from '../language.ts';
import { stopped } from '../outcome.ts';
import { placeOf } from '../places.ts';
import { CANARY, MAX_TOOL_RUNS } from '../protocol.ts';
import { explainThrown, locate } from './explain.ts';
import { DRIVER, findInterpreter, howToInstall, type Interpreter, PACKAGES } from './interpreter.ts';

const TOOLS = 'tools.py';
const MOST_OTHER_SCRIPTS = 5;
const MOST_IMPORTS = 200;

export const python: Language = {
  words: {
    language: 'Python',
    getWeather: 'get_weather',
    runTool: 'run_tool',
    roundTrip: 'The script',
    answerRule: 'The script prints its answer',
    argumentsRule: 'A tool takes keyword arguments, so ** spreads the parsed dict over them',
    replyRule: 'Call json() on the response',
    parse: 'json.loads',
    stringify: 'json.dumps',
    object: 'a dict',
    evaluators: 'eval or exec',
    exit: 'sys.exit',
    exportRule: 'The grader imports it from tools.py by that exact name, so define it at the top level there',
    packages: `Python's own modules and ${[...PACKAGES.keys()].join(', ')}`,
    zoneRule: 'Give datetime.now a zoneinfo.ZoneInfo for it',
  },

  async prepare(submission, options) {
    const interpreter = await findInterpreter(options.python);
    // A tool may well catch this error, so it cannot be left until it is raised.
    if (!interpreter.hasZones && importsOf(submission, TOOLS).has('zoneinfo'))
      throw new MachineError(howToInstall(interpreter, ['tzdata']));

    const scripts = [...submission.files.keys()].filter((file) => /^roundtrip[^/]*\.py$/.test(file));
    const scriptFor = (provider: string): string =>
      scripts.find((file) => file === `roundtrip-${provider}.py` && !scripts.includes(file.replace('-', '_'))) ??
      `roundtrip_${provider}.py`;
    const files: Record<Part, string> = {
      tools: TOOLS,
      ollama: scriptFor('ollama'),
      anthropic: scriptFor('anthropic'),
    };
    const others = scripts
      .filter((file) => file !== files.ollama && !file.includes('anthropic'))
      .slice(0, MOST_OTHER_SCRIPTS);
    const defined = (pattern: string) => placeOf(submission, TOOLS, new RegExp(`^(async )?(def )?${pattern}\\b`));
    const settings = JSON.stringify({ canary: CANARY, mostToolRuns: MAX_TOOL_RUNS, userSite: interpreter.userSite });

    return {
      form: 'script',
      launch: ({ root }) => ({
        command: interpreter.executable,
        args: ['-s', '-B', '-u', '-X', 'utf8', join(DRIVER, 'main.py'), settings],
        cwd: join(root, 'student'),
        // Sets are then in the same order on each run.
        env: { PYTHONHASHSEED: '0' },
        reads: [...interpreter.reads, DRIVER],
      }),
      units: async (part) => [
        unitOf(submission, files[part], interpreter),
        ...(part === 'ollama' ? others : []).map((file) => unitOf(submission, file, interpreter)),
      ],
      places: {
        getWeather: defined('get_weather'),
        getTime: defined('get_time'),
        weatherSchema: defined('WEATHER_SCHEMA'),
        timeSchema: defined('\\w*TIME\\w*'),
        registry: defined('REGISTRY'),
        ollama: { file: files.ollama },
        anthropic: { file: files.anthropic },
        reflection: { file: 'reflection.md' },
      },
    };
  },
};

function unitOf(submission: Submission, file: string, interpreter: Interpreter): Unit {
  if (!submission.files.has(file))
    return { file, failure: stopped('missing-file', `there is no ${file}`, { where: { file } }) };
  const imported = [...importsOf(submission, file)].filter((name) => PACKAGES.has(name));
  const absent = imported.filter((name) => !interpreter.modules.includes(name));
  return {
    file,
    module: { file },
    packages: imported,
    locate,
    explain(thrown) {
      const isMachines =
        thrown.name === 'ModuleNotFoundError' && absent.some((name) => thrown.message.includes(`'${name}'`));
      const lack = isMachines
        ? howToInstall(
            interpreter,
            absent.flatMap((name) => PACKAGES.get(name) ?? []),
          )
        : undefined;
      return { ...explainThrown(thrown), lack };
    },
  };
}

/** `from student.tools`, `from .tools` and `from . import tools` all name the module `tools`. */
const withoutPackage = (source: string): string =>
  source.replace(/\bfrom +(student|\.+) +import\b/g, 'import').replace(/\b(from|import) +(student\.|\.+)/g, '$1 ');

/** The modules that `file` seems to import, itself or through the submission's other files. */
function importsOf({ files }: Submission, file: string): Set<string> {
  const names = new Set([file.replace(/\.py$/, '')]);
  for (const name of names) {
    const sources = [...files].filter(
      ([path]) => path === `${name}.py` || (path.startsWith(`${name}/`) && path.endsWith('.py')),
    );
    for (const [, bytes] of sources) {
      for (const [, from, list = ''] of withoutPackage(textOf(bytes)).matchAll(
        /\bfrom +(\w+)[\w.]* +import\b|\bimport +([\w., ]{1,300})/g,
      )) {
        for (const module of from ? [from] : list.split(','))
          if (names.size < MOST_IMPORTS) names.add(module.trim().replace(/\W.*/, ''));
      }
    }
  }
  return names;
}
