// Recognises errors that come from the grader's Python being too old, and not from a learner's mistake.
import type { ThrownError } from '../protocol.ts';

interface PythonFeature {
  /** The minor version of Python 3 that added it. */
  since: number;
  /** The error that an older version gives, as `Name: message`. The driver calls a syntax error `SourceError`. */
  error: RegExp;
  /** A pattern that the failing source line must also match. */
  line?: RegExp;
}

const SYNTAX_ERROR = /^SourceError/;

/** The error for a module, or a name in one, that the standard library does not yet have. */
const missingFromStdlib = (...names: string[]): RegExp =>
  new RegExp(`^(ModuleNotFound|Import|Attribute|Name)Error: .*(named|name|attribute) '(${names.join('|')})'`);

const PYTHON_FEATURES: PythonFeature[] = [
  {
    since: 10,
    error: /^TypeError: unsupported operand type\(s\) for \|: .*'(type|types\.GenericAlias|\w*Meta(class)?)'/,
  },
  { since: 10, error: /Unable to evaluate type annotation|eval_type_backport/ },
  {
    since: 10,
    error: /^TypeError: (zip\(\) takes no keyword|dataclass\(\) got an unexpected keyword argument '(slots|kw_only)')/,
  },
  { since: 10, error: SYNTAX_ERROR, line: /^\s*match\b.*:\s*(#.*)?$/ },
  {
    since: 10,
    error: missingFromStdlib(
      'TypeAlias',
      'TypeGuard',
      'ParamSpec',
      'Concatenate',
      'KW_ONLY',
      'pairwise',
      'aiter',
      'anext',
    ),
  },
  { since: 11, error: SYNTAX_ERROR, line: /^\s*except\s*\*/ },
  {
    since: 11,
    error: missingFromStdlib(
      'UTC',
      'tomllib',
      'StrEnum',
      'Self',
      'Never',
      'NotRequired',
      'Required',
      'Unpack',
      'LiteralString',
      'assert_never',
      'TaskGroup',
      'ExceptionGroup',
    ),
  },
  {
    since: 11,
    error:
      /^AttributeError: module '(asyncio|contextlib)' has no attribute '(timeout|chdir)'|^ValueError: Invalid isoformat string: '.*Z'/,
  },
  { since: 12, error: SYNTAX_ERROR, line: /^\s*(type \w+(\[.*\])?\s*=|((async )?def|class) \w+\[)/ },
  // An f-string whose braces hold a backslash, or a whole string in the f-string's own quotes.
  {
    since: 12,
    error: SYNTAX_ERROR,
    line: /\b[rR]?[fF][rR]?(["'])(?:(?!\1).)*\{(?:(?!\1)[^}])*(\\|\1(?:(?!\1).)*\1[^{}]*\})/,
  },
  { since: 12, error: missingFromStdlib('override', 'batched') },
  { since: 13, error: missingFromStdlib('ReadOnly', 'TypeIs', 'deprecated') },
  { since: 14, error: SYNTAX_ERROR, line: /^\s*except [\w.]+(, *[\w.]+)+:|\bt["']/ },
];

/** Returns a sentence for the report if a newer Python might accept the code. `version` is, for example, `3.9.18`. */
export function versionWarning({ name, message }: ThrownError, line: string, version: string): string | undefined {
  const minor = Number(version.split('.')[1]);
  const feature = PYTHON_FEATURES.find(
    (each) =>
      each.since > minor && each.error.test(`${name}: ${message}`) && (each.line?.test(line.slice(0, 500)) ?? true),
  );
  return feature && `This may be correct in Python 3.${feature.since} or later, and the grader ran Python ${version}.`;
}
