#!/usr/bin/env node
import { availableParallelism } from 'node:os';
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { InputError, MachineError } from '../base/errors.ts';
import { manifest } from '../base/package.ts';
import { CONFIG_FILE } from '../course/settings.ts';
import { PROVIDERS } from '../lab/case.ts';
import { PLATFORM_NAMES } from '../platforms/platform.ts';
import { LANGUAGE_NAMES } from '../run/language.ts';
import { warn } from './console.ts';
import { LAB_FLAG, withCourseFlags, withLabFlags, withRunFlags } from './options.ts';

const program = new Command('toolgrade')
  .description('Grades a lab by the conversation between a program and the model.')
  .version(manifest.version)
  .exitOverride();

const finish = (status: number): void => {
  process.exitCode = status;
};

function wholeNumber(text: string): number {
  if (/^[1-9]\d{0,3}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number from 1 to 9999.');
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

// Each command is imported when it is run, so that none pays for the others' libraries.
withRunFlags(program.command('grade'), 'auto')
  .description('grade one submission')
  .argument('[dir]', 'a folder that has student/, or that folder itself', '.')
  .option('--out <dir>', 'where report.md, result.json and evidence.json go', 'reports')
  .option('--only <check id or step>', 'show one check, or the checks of one step, in full')
  .addOption(
    new Option('--platform <name>', "write that platform's result too")
      .choices(PLATFORM_NAMES)
      .conflicts(['watch', 'only']),
  )
  .option('--watch', 'grade again on each save, with the scripted model')
  .action(async (folder, flags) => {
    if (flags.platform) finish(await (await import('./hosted.ts')).hostedCommand(folder, flags.platform, flags));
    else finish(await (await import('./grade.ts')).gradeCommand(folder, flags));
  });

withRunFlags(program.command('class'), 'off')
  .description('grade a whole class')
  .argument('<dir or zip>', "learners' folders or archives, clones, or a Canvas, Moodle or Gradescope download")
  .option('--out <dir>', 'where class.html, grades.csv and students/ go', 'reports/class')
  .option('--roster <csv>', 'adds names, sections and groups, and rows for those who handed in nothing')
  .option('--overrides <csv>', 'changes to scores, and comments; may be given more than once', collect)
  .option('--fixes <dir>', 'mended submissions by learner id, graded in place of the download')
  .option('--gradebook <csv>', 'a Canvas export or Moodle worksheet to fill in')
  .option('--column <header>', "the gradebook's column for this lab")
  .option('--overwrite', 'replace numbers in the gradebook that toolgrade did not write')
  .option('--jobs <n>', 'submissions to grade at once', wholeNumber, availableParallelism())
  .option('--force', 'grade unchanged submissions again too')
  .action(async (path, flags) => finish(await (await import('./class.ts')).classCommand(path, flags)));

program
  .command('publish')
  .description("post a graded class's scores, comments and reports to Canvas, with the token in CANVAS_TOKEN")
  .argument('<assignment URL>', "the assignment's address, as the browser shows it")
  .option('--out <dir>', 'the folder that class wrote', 'reports/class')
  .option('--yes', 'post; without it, only show what would change')
  .option('--overwrite', 'replace grades that were given by hand, but no excusal')
  .action(async (url, flags) => finish(await (await import('./publish.ts')).publishCommand(url, flags)));

withRunFlags(program.command('ask'), 'auto')
  .description('run the round-trip once, and show its four steps')
  .argument('<question...>')
  .option('--dir <dir>', 'the submission', '.')
  .addOption(new Option('--provider <name>', 'which round-trip').choices(PROVIDERS).default('ollama'))
  .action(async (words, flags) => finish(await (await import('./ask.ts')).askCommand(words.join(' '), flags)));

withRunFlags(program.command('experiment'), 'auto')
  .description("run one of the lab's experiments")
  .argument('<name>')
  .option('--dir <dir>', 'the submission', '.')
  .action(async (name, flags) => finish(await (await import('./experiment.ts')).experimentCommand(name, flags)));

withCourseFlags(program.command('call'))
  .description('run one tool alone, and show its result and what it printed')
  .argument('<tool>')
  .argument('[arguments...]', 'a JSON object, or name=value pairs')
  .option('--dir <dir>', 'the submission', '.')
  .action(async (tool, words, flags) => finish(await (await import('./call.ts')).callCommand(tool, words, flags)));

withCourseFlags(program.command('prove'))
  .description("grade a lab's starters, solutions and samples against their pinned verdicts")
  .argument('[dir]', 'the folder of samples (default: fixtures/<lab>)')
  .option('--jobs <n>', 'samples to grade at once', wholeNumber, availableParallelism())
  .action(async (folder, flags) => finish(await (await import('./prove.ts')).proveCommand(folder, flags)));

withLabFlags(program.command('doctor'))
  .description('check Node, the sandbox, Python, Ollama and the model, and say how to fix each')
  .option('--model <name>', "the live model (default: the course's)")
  .addOption(
    new Option('--language <name>', 'require only what a learner in that language needs').choices(LANGUAGE_NAMES),
  )
  .action(async (flags) => finish(await (await import('./doctor.ts')).doctorCommand(flags)));

program
  .command('init')
  .description("write the repository that learners start from, or a hosted grader's bundle")
  .argument('<dir>')
  .addOption(new Option('--platform <name>', 'what to write').choices(PLATFORM_NAMES).default('github'))
  .addOption(
    new Option('--language <name>', "of the starter and handout (default: the lab's first)").choices(LANGUAGE_NAMES),
  )
  .option('--update', 'refresh a repository that was handed out, and leave student/ alone')
  .option(...LAB_FLAG)
  .option('--config <file>', `course settings to include (default: ./${CONFIG_FILE}, if there is one)`)
  .action(async (folder, flags) => finish(await (await import('./init.ts')).initCommand(folder, flags)));

// Exiting, rather than dying of the signal, removes the submissions' private copies.
process.once('SIGINT', () => process.exit(130)).once('SIGTERM', () => process.exit(143));
// A reader that has gone, such as `head`, is no reason to lose the report.
process.stdout.on('error', () => {});

// Not awaited, because start.cjs runs this file as CommonJS.
program.parseAsync().catch((error: unknown) => {
  if (error instanceof InputError || error instanceof MachineError) warn(error.message);
  else if (!(error instanceof CommanderError))
    warn(`toolgrade failed: ${error instanceof Error ? error.stack : error}`);
  finish(error instanceof CommanderError && error.exitCode === 0 ? 0 : 2);
});
