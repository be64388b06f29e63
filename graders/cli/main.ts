// Declares the `toolgrade` command, with its subcommands and their flags, and runs the one that was asked for.
import { availableParallelism } from 'node:os';
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { InputError, MachineError } from '../base/errors.ts';
import { exitOnInterrupt } from '../base/interrupt.ts';
import { manifest } from '../base/package.ts';
import { PROVIDERS } from '../lab/case.ts';
import { CONFIG_FILE } from '../lab/course/settings.ts';
import { PLATFORM_NAMES } from '../platforms/platform.ts';
import { LANGUAGE_NAMES } from '../run/language.ts';
import { warn } from './console.ts';
import { LAB_FLAG, withCourseFlags, withLabFlags, withRunFlags } from './options.ts';

const cliProgram = new Command('toolgrade')
  .description('Grades a lab by the conversation between a program and the model.')
  .version(manifest.version)
  .exitOverride();

const setExitStatus = (status: number): void => {
  process.exitCode = status;
};

function parseJobCount(text: string): number {
  if (/^[1-9]\d{0,3}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number from 1 to 9999.');
}

const collectRepeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

// Each command is imported when it is run, so that start-up does not load the other commands' libraries.
withRunFlags(cliProgram.command('grade'), 'auto')
  .description('grade one submission')
  .argument('[dir]', 'a folder that has student/, or that folder itself', '.')
  .option('--out <dir>', 'where the reports, result.json and evidence.json go', 'reports')
  .option('--only <check id or step>', 'show one check, or the checks of one step, in full')
  .addOption(
    new Option('--platform <name>', "also write the result in that platform's format")
      .choices(PLATFORM_NAMES)
      .conflicts(['watch', 'only']),
  )
  .option('--watch', 'grade again on each save, with the scripted model')
  .action(async (folder, flags) => {
    if (flags.platform)
      setExitStatus(await (await import('./grade-platform.ts')).gradeForPlatformCommand(folder, flags.platform, flags));
    else setExitStatus(await (await import('./grade.ts')).gradeCommand(folder, flags));
  });

const withClassFlags = (command: Command): Command =>
  withRunFlags(command, 'off')
    .argument('<dir or zip>', "learners' folders or archives, clones, or a Canvas, Moodle or Gradescope download")
    .option('--out <dir>', 'where class.html, grades.csv and students/ go', 'reports/class')
    .option('--roster <csv>', 'adds names, sections and groups, and rows for those who handed in nothing')
    .option('--overrides <csv>', 'changes to scores, and comments; may be given more than once', collectRepeated)
    .option('--fixes <dir>', 'corrected submissions by learner id, graded in place of the download')
    .option('--gradebook <csv>', 'a Canvas export or Moodle worksheet to fill in')
    .option('--column <header>', "the gradebook's column for this lab")
    .option('--overwrite', 'replace numbers in the gradebook that toolgrade did not write')
    .option('--jobs <n>', 'submissions to grade at once', parseJobCount, availableParallelism())
    .option('--force', 'regrade all submissions, even unchanged ones');

withClassFlags(cliProgram.command('class'))
  .description('grade a whole class')
  .action(async (path, flags) =>
    setExitStatus(await (await import('./class.ts')).classCommand(path, flags, process.argv[1])),
  );

withClassFlags(cliProgram.command('mark'))
  .description('grade a whole class, and mark it in the browser')
  .option('--no-open', "only print the page's address")
  .action(async (path, flags) =>
    setExitStatus(await (await import('./mark.ts')).markCommand(path, flags, process.argv[1])),
  );

cliProgram
  .command('class-worker', { hidden: true })
  .argument('<setup>')
  .action(async (setup) => (await import('./class-worker.ts')).classWorkerCommand(JSON.parse(setup)));

cliProgram
  .command('publish')
  .description("post a graded class's scores, comments and reports to Canvas, with the token in CANVAS_TOKEN")
  .argument('<assignment URL>', "the assignment's address, as the browser shows it")
  .option('--out <dir>', 'the output folder of toolgrade class', 'reports/class')
  .option('--yes', 'post; without it, only show what would change')
  .option('--overwrite', 'replace grades that were entered by hand, except for excused learners')
  .action(async (url, flags) => setExitStatus(await (await import('./publish.ts')).publishCommand(url, flags)));

withRunFlags(cliProgram.command('ask'), 'auto')
  .description('run the round-trip once, and show its four steps')
  .argument('<question...>')
  .option('--dir <dir>', "the submission's folder", '.')
  .addOption(new Option('--provider <name>', "which provider's round-trip to run").choices(PROVIDERS).default('ollama'))
  .action(async (words, flags) => setExitStatus(await (await import('./ask.ts')).askCommand(words.join(' '), flags)));

withRunFlags(cliProgram.command('experiment'), 'auto')
  .description("run one of the lab's experiments")
  .argument('<name>')
  .option('--dir <dir>', "the submission's folder", '.')
  .action(async (name, flags) => setExitStatus(await (await import('./experiment.ts')).experimentCommand(name, flags)));

withCourseFlags(cliProgram.command('call'))
  .description('run one tool alone, and show its result and what it printed')
  .argument('<tool>')
  .argument('[arguments...]', 'a JSON object, or name=value pairs')
  .option('--dir <dir>', "the submission's folder", '.')
  .action(async (tool, words, flags) =>
    setExitStatus(await (await import('./call.ts')).callCommand(tool, words, flags)),
  );

withCourseFlags(cliProgram.command('prove'))
  .description("grade a lab's starters, solutions and samples against their expected verdicts")
  .argument('[dir]', 'the folder of samples (default: fixtures/<lab>)')
  .option('--jobs <n>', 'samples to grade at once', parseJobCount, availableParallelism())
  .action(async (folder, flags) => setExitStatus(await (await import('./prove.ts')).proveCommand(folder, flags)));

withLabFlags(cliProgram.command('doctor'))
  .description('check Node, the sandbox, Python, Ollama and the model, and say how to fix each')
  .option('--model <name>', "the live model (default: the course's)")
  .addOption(
    new Option('--language <name>', 'require only what a learner in that language needs').choices(LANGUAGE_NAMES),
  )
  .action(async (flags) => setExitStatus(await (await import('./doctor.ts')).doctorCommand(flags)));

cliProgram
  .command('init')
  .description("write the repository that learners start from, or a platform's autograder bundle")
  .argument('<dir>')
  .addOption(
    new Option('--platform <name>', 'the platform to write the files for').choices(PLATFORM_NAMES).default('github'),
  )
  .addOption(
    new Option('--language <name>', "the language of the starter and handout (default: the lab's first)").choices(
      LANGUAGE_NAMES,
    ),
  )
  .option('--update', 'refresh a repository that was handed out, and leave student/ alone')
  .option(...LAB_FLAG)
  .option('--config <file>', `course settings to include (default: ./${CONFIG_FILE}, if there is one)`)
  .action(async (folder, flags) => setExitStatus(await (await import('./init.ts')).initCommand(folder, flags)));

// By convention, the exit status after a signal is 128 plus the signal's number.
process.once('SIGINT', () => exitOnInterrupt(130)).once('SIGTERM', () => exitOnInterrupt(143));
// A closed pipe, as in `toolgrade grade | head`, must not stop the report from being written.
process.stdout.on('error', () => {});

/** The copy of the grader that `init` hands out has a version that ends in `-h` and a hash, and lacks some packages. */
const isMissingPackage = (error: unknown): error is Error =>
  /-h[\da-f]+$/.test(manifest.version) && (error as NodeJS.ErrnoException | undefined)?.code === 'MODULE_NOT_FOUND';

// Not awaited, because start.cjs runs this file as CommonJS.
cliProgram.parseAsync().catch((error: unknown) => {
  if (error instanceof InputError || error instanceof MachineError) warn(error.message);
  else if (isMissingPackage(error))
    warn(
      `${error.message.split('\n')[0]}. The grader that init hands out has no packages for a class: install toolgrade itself.`,
    );
  else if (!(error instanceof CommanderError))
    warn(`toolgrade failed: ${error instanceof Error ? error.stack : error}`);
  setExitStatus(error instanceof CommanderError && error.exitCode === 0 ? 0 : 2);
});
