// The repository that learners start from. All of it is made from the lab and from templates, so it holds no solution.
import { fromTemplate, packagedText } from '../authoring/templates.ts';
import { InputError, messageOf } from '../base/errors.ts';
import { inWords } from '../base/show.ts';
import { type Files, jsonFile } from '../base/write.ts';
import { type Course, rubricOf } from '../course/course.ts';
import { CONFIG_FILE, type Settings } from '../course/settings.ts';
import { bindingsOf, type Lab } from '../lab/lab.ts';
import type { LanguageName } from '../run/language.ts';
import { LANGUAGES } from '../run/languages.ts';
import { cargoOf } from './cargo.ts';

export const WORKFLOW = '.github/workflows/classroom.yml';
export const VENDOR = 'vendor';

/** A learner's own environment if they have made one, and otherwise whatever their system calls Python. */
const INTERPRETERS = ['.venv', 'python3', 'python', 'py'];

/** The versions that this project's own tests run with. */
const FOR_TESTS = { vite: '7.3.8', vitest: '4.1.12' };
const FOR_TYPESCRIPT = { '@types/node': '20.19.43', tsx: '4.23.16' };

/** What the repository's `package.json` holds. */
export interface Project {
  scripts: Record<string, string>;
  devDependencies: Record<string, string>;
  toolgrade: { language: LanguageName };
  [other: string]: unknown;
}

export interface Repository {
  project: Project;
  settings: Settings;
  /** What an update replaces. */
  course: Files;
  /** What is written once, and is then the learner's or the instructor's to edit. */
  once: Files;
}

export const filesIn = ({ project, settings, course, once }: Repository): Files => ({
  ...once,
  ...course,
  [CONFIG_FILE]: jsonFile(settings),
  'package.json': jsonFile(project),
});

/** The lab's languages besides this one, with the names that people call them by. */
export const otherLanguages = (lab: Lab, language: LanguageName): { id: LanguageName; name: string }[] =>
  bindingsOf(lab).flatMap(([id]) => (id === language ? [] : { id, name: LANGUAGES[id].words([]).language }));

export async function repositoryFor(course: Course, language: LanguageName): Promise<Repository> {
  const { lab } = course;
  const { starter, handout } = materialsOf(course, language);
  const { files, dependencies, settings } = await cargoOf(course, VENDOR);
  // The templates' names have no leading dot, because npm leaves some such files out of a package.
  const template = (name: string): string => packagedText(`templates/learner/${name}`);
  const readme = fromTemplate(template('README.md.template'), rubricOf(course, language), {
    [language]: true,
    otherLanguages: otherLanguages(lab, language),
  });
  const isTypeScript = language === 'typescript';
  return {
    project: {
      name: `${lab.id.toLowerCase().replace(/[^a-z\d]+/g, '-')}-lab`,
      private: true,
      type: 'module',
      engines: { node: '>=20.19' },
      toolgrade: { language },
      scripts: scriptsFor(lab, language),
      devDependencies: { ...(isTypeScript && FOR_TYPESCRIPT), ...FOR_TESTS, ...dependencies },
    },
    settings: { ...settings, python: lab.languages.python && INTERPRETERS },
    course: {
      ...files,
      'docs/lab.md': handout,
      'lab.test.js': template('lab.test.js.template'),
      [WORKFLOW]: template('classroom.yml'),
    },
    once: {
      ...Object.fromEntries(Object.entries(starter).map(([name, contents]) => [`student/${name}`, contents])),
      'README.md': readme,
      '.gitignore': template('gitignore.template'),
      ...(isTypeScript && { 'tsconfig.json': template('tsconfig.json.template') }),
    },
  };
}

/** Each names the settings, since settings that are merely found may choose neither a lab module nor an interpreter. */
function scriptsFor({ ask, toolCall, experiments = {} }: Lab, language: LanguageName): Record<string, string> {
  const offered = { grade: true, ask, call: toolCall, experiment: Object.keys(experiments).length, init: true };
  const commands = Object.entries(offered).flatMap(([command, isOffered]) => (isOffered ? command : []));
  return {
    ...Object.fromEntries(commands.map((command) => [command, `toolgrade ${command} --config ${CONFIG_FILE}`])),
    doctor: `toolgrade doctor --config ${CONFIG_FILE} --language ${language}`,
    'test:lab': 'vitest run',
  };
}

function materialsOf(course: Course, language: LanguageName): { starter: Files; handout: string } {
  const { lab, module } = course;
  const binding = lab.languages[language];
  if (!binding) {
    const known = inWords(Object.keys(lab.languages), 'or');
    throw new InputError(`The lab "${lab.id}" is not written for ${language}. Use --language ${known}`);
  }
  try {
    const rubric = rubricOf(course, language);
    const [starter, handout] = [binding.starter(rubric), binding.handout(rubric)];
    if (typeof handout !== 'string') throw new Error('handout must return the Markdown, as a string');
    if (typeof starter !== 'object' || !starter) throw new Error('starter must return the files, by their names');
    const stray = Object.keys(starter).find((name) => name.split(/[/\\]/).includes('..'));
    if (stray) throw new Error(`the starter's file ${stray} is outside student/`);
    return { starter, handout };
  } catch (error) {
    throw new InputError(module?.describe(error) ?? messageOf(error));
  }
}
