// The language `any`: each file that the lab asks for is a shell script, which starts a program in whatever language.
import { withGoLibrary } from './go.ts';
import type { Language } from './language.ts';
import { findProgram } from './programs.ts';
import { optionalPythonRuntime } from './python/runtime.ts';
import { typescriptLanguage } from './typescript/index.ts';

/** The scripts are started by a Node program (`forSteps` says how), so most of this language is TypeScript's. */
export const anyLanguage: Language = {
  ...typescriptLanguage,
  packages: [],
  tests: undefined,
  words: (packages) => ({
    ...typescriptLanguage.words(packages),
    id: 'any',
    language: 'any language',
    packages: "the language's standard library",
  }),
  async environment(options) {
    const python = await optionalPythonRuntime(options);
    return `${await typescriptLanguage.environment(options)} ${python?.interpreter.version}`;
  },
  async prepare(submission, options) {
    const program = await typescriptLanguage.prepare(submission, options);
    const go = options.programs?.includes('go') && findProgram('go');
    return {
      ...program,
      startsIn: 'student',
      fileFor: (name) => name,
      async forSteps(file, isolation) {
        const { launch, builtFile } = await program.forSteps(file, isolation);
        return { launch: go ? await withGoLibrary(launch, go, submission) : launch, builtFile };
      },
    };
  },
};
