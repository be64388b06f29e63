// Refreshes a repository that was handed out. The learner's work, and whatever else was added to it, is kept.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf } from '../base/errors.ts';
import type { Files } from '../base/write.ts';
import { CONFIG_FILE, type Settings } from '../course/settings.ts';
import { readSettings } from '../course/settings-schema.ts';
import { textOf } from '../submission/submission.ts';
import { MODULE_FILE } from './cargo.ts';
import { filesIn, type Project, type Repository, VENDOR, WORKFLOW } from './repository.ts';

export interface HandedOut {
  folder: string;
  /** An early repository has no `toolgrade` key, and may have no settings. */
  project: Partial<Project>;
  settings?: Settings;
}

export function readHandedOut(folder: string): HandedOut {
  const [projectPath, settingsPath] = [join(folder, 'package.json'), join(folder, CONFIG_FILE)];
  let project: Partial<Project> | undefined;
  try {
    project = existsSync(projectPath) ? JSON.parse(textOf(readFileSync(projectPath))) : undefined;
  } catch (error) {
    throw new InputError(`${projectPath} cannot be read as JSON: ${messageOf(error)}`);
  }
  if (!project?.devDependencies?.toolgrade) {
    throw new InputError(
      `Nothing was written, because ${folder} is not a repository from init: it has no package.json with toolgrade in devDependencies.`,
    );
  }
  return { folder, project, settings: existsSync(settingsPath) ? readSettings(settingsPath) : undefined };
}

/** The files to write; the earlier grader and lab module, to be removed after that; and the settings that change. */
export function updateOf(
  { folder, project, settings }: HandedOut,
  fresh: Repository,
): { files: Files; outdated: string[]; changes: string[] } {
  const files = filesIn({
    project: {
      ...project,
      toolgrade: fresh.project.toolgrade,
      scripts: { ...project.scripts, ...fresh.project.scripts },
      devDependencies: { ...project.devDependencies, ...fresh.project.devDependencies },
    },
    settings: { ...fresh.settings, python: settings?.python ?? fresh.settings.python },
    course: fresh.course,
    once: {},
  });
  // A course that grades on another platform has deleted the workflow, so that no push is graded twice.
  if (!existsSync(join(folder, WORKFLOW))) delete files[WORKFLOW];
  const vendored = existsSync(join(folder, VENDOR)) ? readdirSync(join(folder, VENDOR)) : [];
  const outdated = vendored
    .filter((name) => name === MODULE_FILE || /^toolgrade-.*\.tgz$/.test(name))
    .map((name) => `${VENDOR}/${name}`)
    .filter((path) => !(path in files));
  return { files, outdated, changes: settings ? changesBetween(settings, fresh.settings) : [] };
}

function changesBetween(before: Settings, after: Settings): string[] {
  const flat = ({ points, timeLimitSeconds, model }: Settings): Record<string, unknown> => ({
    ...points,
    timeLimitSeconds,
    model,
  });
  const [old, now] = [flat(before), flat(after)];
  return Object.keys({ ...old, ...now })
    .filter((key) => old[key] !== now[key])
    .map((key) => `${key}: ${old[key] ?? 'the default'} → ${now[key] ?? 'the default'}`);
}
