// `toolgrade doctor`: checks that this machine has what the lab needs, and prints how to install whatever is missing.
import { MachineError } from '../base/errors.ts';
import { manifest } from '../base/package.ts';
import { listInWords } from '../base/show.ts';
import { languageOptionsOf, programsMissingFor } from '../grade/session.ts';
import type { Course } from '../lab/course/course.ts';
import type { CourseChoice } from '../lab/course/load.ts';
import { type Lab, languageBindingsOf } from '../lab/lab.ts';
import { connectOllama, findOllama } from '../model/live/ollama.ts';
import { terminalText } from '../report/escape.ts';
import { STATUS_ICONS } from '../report/terminal.ts';
import type { LanguageName } from '../run/language.ts';
import { findProgram } from '../run/programs.ts';
import { emptyProgramFor, findInterpreter, howToInstall } from '../run/python/interpreter.ts';
import { isSafeForClass } from '../run/sandbox/sandbox.ts';
import { findSandbox, SANDBOX_NAMES } from '../run/sandbox/select.ts';
import { classSandboxAdvice, rejectionLines } from '../run/sandbox/setup-advice.ts';
import { providePackage } from '../run/typescript/packages.ts';
import { print } from './console.ts';
import { courseFromFlags } from './options.ts';

interface Requirement {
  name: string;
  /** Marks the requirement as optional for this user. It completes the sentence "Needed only for …". */
  neededOnlyFor?: string;
  /** Says what was found, or throws a `MachineError` with the problem and its fix. */
  check(): Promise<string>;
}

const OLLAMA_INSTALL_COMMANDS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: 'brew install ollama',
  win32: 'winget install Ollama.Ollama',
};

function failRequirement(...lines: string[]): never {
  throw new MachineError(lines.join('\n'));
}

async function checkNode(): Promise<string> {
  const [minVersion, { node }] = [manifest.engines.node.replace('>=', ''), process.versions];
  if (node.localeCompare(minVersion, 'en', { numeric: true }) < 0)
    failRequirement(`${node} is older than ${minVersion}. Run: nvm install 22 (or get it from https://nodejs.org)`);
  return node;
}

async function checkNpmPackages(course: Course, packages: string[]): Promise<string> {
  const options = languageOptionsOf(course, 'typescript');
  for (const name of packages) await providePackage(name, 'import', options);
  return listInWords(packages);
}

async function checkSandbox(): Promise<string> {
  const search = await findSandbox();
  if (!isSafeForClass(search.isolation))
    failRequirement('None that is fit for a class works here.', ...classSandboxAdvice(search));
  return `${SANDBOX_NAMES[search.isolation]}, which passed its self-test`;
}

async function checkPython(course: Course, needsSandbox: boolean): Promise<string> {
  const options = languageOptionsOf(course, 'python');
  const packages = course.lab.languages.python?.packages ?? [];
  const interpreter = await findInterpreter(options.python, packages);
  const { executable, version, modules, hasTimeZones } = interpreter;
  const missing = [...packages.filter((name) => !modules.includes(name)), ...(hasTimeZones ? [] : ['tzdata'])];
  const [withNode, withPython] = [await findSandbox(), await findSandbox(emptyProgramFor(interpreter))];
  const problems = [
    ...(missing.length > 0 ? [howToInstall(interpreter, missing)] : []),
    ...(needsSandbox && withPython.isolation !== withNode.isolation
      ? ['It does not run in the sandbox. Choose another interpreter with --python.', ...rejectionLines(withPython)]
      : []),
  ];
  return problems.length > 0 ? failRequirement(...problems) : `${version} at ${executable}, with the lab's packages`;
}

async function checkPrograms(lab: Lab, languages: LanguageName[], programs: string[]): Promise<string> {
  const missing = [...new Set(languages.flatMap((language) => programsMissingFor(lab, language)))];
  const unixFix = process.platform === 'win32' ? 'Run: winget install Git.Git' : 'Install them in /usr/bin.';
  const fix = missing.some((name) => lab.programs?.includes(name))
    ? unixFix
    : 'Install them, and put them on your PATH.';
  return missing.length > 0 ? failRequirement(`The lab runs ${listInWords(missing)}. ${fix}`) : listInWords(programs);
}

async function checkOllama(): Promise<string> {
  const install = OLLAMA_INSTALL_COMMANDS[process.platform] ?? 'curl -fsSL https://ollama.com/install.sh | sh';
  const isInstalled = findProgram('ollama') ?? findProgram('ollama.exe');
  const { host, server } = await findOllama().catch((error: Error) =>
    failRequirement(error.message, ...(isInstalled ? [] : [`Install it first with: ${install}`])),
  );
  return `${server} at ${host}`;
}

async function checkModel(model: string): Promise<string> {
  await findOllama().catch(() => failRequirement(`Once Ollama answers, run: ollama pull ${model}`));
  return `${(await connectOllama(model)).name}, which can call tools`;
}

/** Without `learnersLanguage`, the user is taken for an instructor, who needs every language and a sandbox. */
function requirementsOf(course: Course, learnersLanguage: LanguageName | undefined): Requirement[] {
  const { lab, settings } = course;
  const bindings = languageBindingsOf(lab).filter(
    ([name]) => learnersLanguage === undefined || name === learnersLanguage,
  );
  const languages = bindings.map(([name]) => name);
  const programs = [
    ...new Set([lab, ...bindings.map(([, binding]) => binding)].flatMap((each) => each.programs ?? [])),
  ];
  const npmPackages = (languages.includes('typescript') && lab.languages.typescript?.packages) || [];
  const python: Requirement = {
    name: 'Python',
    neededOnlyFor: languages.includes('python') ? undefined : 'work in Python',
    check: () => checkPython(course, !learnersLanguage),
  };
  return [
    { name: 'Node', check: checkNode },
    ...(npmPackages.length > 0 ? [{ name: 'npm packages', check: () => checkNpmPackages(course, npmPackages) }] : []),
    { name: 'Sandbox', neededOnlyFor: learnersLanguage && "grading other people's code", check: checkSandbox },
    ...(lab.languages.python ? [python] : []),
    ...(programs.length > 0 ? [{ name: 'Programs', check: () => checkPrograms(lab, languages, programs) }] : []),
    { name: 'Ollama', neededOnlyFor: 'live checks, which carry no points', check: checkOllama },
    { name: 'Model', neededOnlyFor: 'live checks, which carry no points', check: () => checkModel(settings.model) },
  ];
}

/** The exit status is 1 if something is missing that this user needs in order to grade. */
export async function doctorCommand(flags: CourseChoice & { language?: LanguageName }): Promise<number> {
  let problems = 0;
  for (const { name, neededOnlyFor, check } of requirementsOf(await courseFromFlags(flags), flags.language)) {
    try {
      print(`${STATUS_ICONS.passed} ${name}: ${terminalText(await check())}`);
    } catch (error) {
      if (!(error instanceof MachineError)) throw error;
      if (!neededOnlyFor) problems++;
      print(
        neededOnlyFor
          ? `${STATUS_ICONS.skipped} ${name} (needed only for ${neededOnlyFor})`
          : `${STATUS_ICONS.failed} ${name}`,
      );
      for (const line of error.message.split('\n')) print(`    ${terminalText(line)}`);
    }
  }
  print(problems === 0 ? '\nThis machine is ready to grade.' : '\nFix the failures above, and run this again.');
  return Math.min(problems, 1);
}
