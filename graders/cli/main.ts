#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { InputError, MachineError } from '../errors.ts';
import { manifest } from '../package.ts';
import { warn } from './console.ts';
import { withRunFlags } from './options.ts';

const program = new Command('toolgrade')
  .description('Grades the tool-use lab by the conversation between a program and the model.')
  .version(manifest.version)
  .exitOverride();

const finish = (status: number): void => {
  process.exitCode = status;
};

// Each command is imported when it is run, so that none pays for the others' libraries.
withRunFlags(program.command('grade'), 'auto')
  .description('grade one submission')
  .argument('[dir]', 'a folder that has student/, or that folder itself', '.')
  .option('--out <dir>', 'where report.md, result.json and evidence.json go', 'reports')
  .action(async (folder, flags) => finish(await (await import('./grade.ts')).gradeCommand(folder, flags)));

// Exiting, rather than dying of the signal, removes the submissions' private copies.
process.once('SIGINT', () => process.exit(130)).once('SIGTERM', () => process.exit(143));
// A reader that has gone, such as `head`, is no reason to lose the report.
process.stdout.on('error', () => {});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof InputError || error instanceof MachineError) warn(error.message);
  else if (!(error instanceof CommanderError))
    warn(`toolgrade failed: ${error instanceof Error ? error.stack : error}`);
  finish(error instanceof CommanderError && error.exitCode === 0 ? 0 : 2);
}
