import { readFileSync } from 'node:fs';
import { Ajv, type ErrorObject } from 'ajv';
import { InputError, messageOf } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import { unknownName } from '../base/show.ts';
import type { Check } from '../lab/check.ts';
import { textOf } from '../submission/submission.ts';

export interface Settings {
  /** Points by check id, where they differ from the lab's. 0 drops a check. */
  points: Record<string, number>;
  timeLimitSeconds: number;
  model: string;
  /** A built-in lab's id, or the path of a module. */
  lab?: string;
  /** The interpreter for Python submissions, or several to try in order. */
  python?: string | string[];
  // The rest are for grading a class.
  roster?: string;
  overrides?: string | string[];
  gradebook?: string;
  column?: string;
  fixes?: string;
  countBonus?: boolean;
  missingIsZero?: boolean;
}

export const CONFIG_FILE = 'toolgrade.config.json';
export const DEFAULT_SETTINGS: Settings = { points: {}, timeLimitSeconds: LIMITS.runSeconds, model: 'qwen2.5:7b' };

const TEXT = { type: 'string', minLength: 1 };
const ONE_OR_MORE = { type: ['string', 'array'], minLength: 1, minItems: 1, items: TEXT };

const PROPERTIES = {
  $schema: TEXT,
  points: { type: 'object', additionalProperties: { type: 'integer', minimum: 0, maximum: 1000 } },
  timeLimitSeconds: { type: 'number', exclusiveMinimum: 0, maximum: 600 },
  model: TEXT,
  lab: TEXT,
  python: ONE_OR_MORE,
  roster: TEXT,
  overrides: ONE_OR_MORE,
  gradebook: TEXT,
  column: TEXT,
  fixes: TEXT,
  countBonus: { type: 'boolean' },
  missingIsZero: { type: 'boolean' },
};

const describe = ({ keyword, instancePath, params, message }: ErrorObject): string =>
  keyword === 'additionalProperties'
    ? unknownName('key', params.additionalProperty, Object.keys(PROPERTIES))
    : `${instancePath.slice(1).replaceAll('/', '.') || 'the settings'} ${message}`;

/** Checks the form of settings from `source`, and fills in the defaults. */
export function checkSettings(value: unknown, source: string): Settings {
  const ajv = new Ajv({ allErrors: true, validateSchema: false, allowUnionTypes: true });
  const validate = ajv.compile<Partial<Settings> & { $schema?: string }>({
    type: 'object',
    additionalProperties: false,
    properties: PROPERTIES,
  });
  if (!validate(value)) throw new InputError(`${source}: ${validate.errors?.map(describe).join('; ')}`);
  const { $schema: _forEditors, ...settings } = value;
  return { ...DEFAULT_SETTINGS, ...settings };
}

/** Checks that the settings' points make sense for a lab. */
export function checkPoints({ points }: Settings, checks: Check[], source: string): void {
  for (const [id, worth] of Object.entries(points)) {
    const check = checks.find((each) => each.id === id);
    if (!check)
      throw new InputError(
        `${source}: ${unknownName(
          'check id',
          id,
          checks.map((each) => each.id),
        )}`,
      );
    if (check.tier === 'live' && worth > 0)
      throw new InputError(`${source}: points.${id} must be 0, since a live check has no points`);
  }
  if (checks.every(({ id, tier }) => tier !== 'required' || points[id] === 0)) {
    throw new InputError(`${source}: every required check is dropped, so there is nothing to grade`);
  }
}

export function readSettings(path: string): Settings {
  let value: unknown;
  try {
    value = JSON.parse(textOf(readFileSync(path)));
  } catch (error) {
    throw new InputError(`${path} cannot be read as JSON: ${messageOf(error)}`);
  }
  return checkSettings(value, path);
}
