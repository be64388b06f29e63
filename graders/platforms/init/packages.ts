// The npm and pip packages that a lab needs. A learner's repository installs only those.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { manifest, packagePath } from '../../base/package.ts';
import type { Course } from '../../lab/course/course.ts';
import { hasTestFiles } from '../../lab/lab.ts';
import { LANGUAGES } from '../../run/languages.ts';
import { NOTEBOOK_PACKAGES, pipPackageName } from '../../run/python/interpreter.ts';

/** These versions must match toolgrade's own `devDependencies`, which a test checks. */
export const VITEST_PACKAGES = { vite: '7.3.8', vitest: '4.1.12' };

/** Notebooks run in IPython, and Python has no time zones of its own on Windows. */
const PYTHON_RUNTIME_PACKAGES = [...NOTEBOOK_PACKAGES, 'tzdata'];

export interface LabPackages {
  /** Each npm package's version, by its name. */
  npm: Record<string, string>;
  pip: string[];
}

/**
 * With `all`, the packages that every lab allows are included even if this lab does not name them. A platform needs
 * that to give the same scores as the instructor's machine.
 */
export function packagesOf(course: Course, which: 'named' | 'all'): LabPackages {
  // A script in the language `any` may start a program in either of the others.
  const { any, typescript = any, python = any && { packages: [] } } = course.lab.languages;
  const usual = (language: keyof typeof LANGUAGES): string[] => (which === 'all' ? LANGUAGES[language].packages : []);
  const npm = typescript ? ['tsx', ...usual('typescript'), ...(typescript.packages ?? [])] : [];
  const pip = python ? [...usual('python'), ...(python.packages ?? []), ...PYTHON_RUNTIME_PACKAGES] : [];
  return {
    npm: {
      ...Object.fromEntries(npm.map((name) => [name, versionOf(name, course)])),
      ...(typescript && hasTestFiles(course.lab) && VITEST_PACKAGES),
    },
    pip: [...new Set(pip.map(pipPackageName))].sort(),
  };
}

/**
 * The version of a package that the instructor grades with, which learners then get too. A handed-out grader lists the
 * versions of the packages that were not installed with it.
 */
function versionOf(name: string, { module }: Course): string {
  // A package that does not come with toolgrade is looked for beside the course's own lab module, if it has one.
  const comesWithGrader = ['tsx', ...LANGUAGES.typescript.packages].includes(name);
  const folder = (!comesWithGrader && module?.folder) || packagePath();
  // The folders are searched by hand, because `require.resolve` fails for a package that hides its `package.json`.
  const searched = createRequire(join(folder, 'package.json')).resolve.paths(name) ?? [];
  const found = searched.map((path) => join(path, name, 'package.json')).find(existsSync);
  const version = found ? JSON.parse(readFileSync(found, 'utf8')).version : manifest.devDependencies[name];
  if (version) return version;
  throw new InputError(
    `The lab allows the package ${name}, which is not installed. In ${folder}, run: npm install ${name}`,
  );
}
