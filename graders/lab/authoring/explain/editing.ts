// Explains two slips that no error message names: old code that overrides the new, and settings that are never loaded.
import { isCode } from '../../../submission/submission.ts';
import type { WithSource } from '../../case.ts';
import type { Explanation } from '../../check.ts';
import { codeLines, codeOf, escapeRegExp, MAX_SEARCHED_FILES } from './source.ts';

const LOADS_DOTENV = /load_dotenv\(|dotenv_values\(|dotenv\/config|\bconfig\(\)|loadEnvFile\(|\.env['"`]/;

/** Names a variable of the learner's `.env` that the code reads with no default, if nothing loads that file. */
export function unloadedEnvHint(run: WithSource): string | undefined {
  const files = run.files.filter(isCode).slice(0, MAX_SEARCHED_FILES);
  const code = files.map((file) => codeOf(run, file)).join('\n');
  // This matches a variable that is read by a quoted name or as `env.NAME`, unless a default follows.
  const reads = code.matchAll(
    /(?:getenv\(|environ\.get\(|env(?:iron)?\[)["'](\w+)["'][\])](?!\s*(?:\?\?|\|\||or\b))|env\.(\w+)\b(?!\s*(?:\?\?|\|\|))/g,
  );
  const unset = [...reads]
    .map(([, quoted, bare]) => quoted ?? bare)
    // The grader puts Anthropic's key in the environment itself.
    .find((name) => name !== 'ANTHROPIC_API_KEY' && new RegExp(`^(export )?${name} *=`, 'm').test(run.source('.env')));
  if (!unset || LOADS_DOTENV.test(code)) return undefined;
  const loader = run.words.id === 'python' ? 'call load_dotenv()' : "import 'dotenv/config'";
  return `${unset} is in your .env, and nothing loads that file, so the variable has no value. First ${loader}, or give it a default.`;
}

/** Points at the last top-level definition of `name`, if the file has an earlier one that it replaces. */
export function explainRedefinition(run: WithSource, name: string, file = run.file): Partial<Explanation> | undefined {
  const escaped = escapeRegExp(name);
  const definition = new RegExp(`^((async )?def ${escaped}\\(|${escaped}\\s*(:[^=]*)?=(?!=))`);
  const lines = codeLines(run, file).flatMap((line, index) => (definition.test(line) ? index + 1 : []));
  if (lines.length < 2) return undefined;
  return {
    where: { file, line: lines.at(-1) },
    hint: `${name} is defined twice, and this later one replaces the one at line ${lines[0]}. If this is the starter's, delete it.`,
  };
}
