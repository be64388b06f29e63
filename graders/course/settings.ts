import { existsSync, readFileSync } from 'node:fs';
import { Ajv, type ErrorObject } from 'ajv';
import { closest } from 'fastest-levenshtein';
import { RUBRIC } from '../../checks/rubric.ts';
import { InputError, messageOf } from '../base/errors.ts';
import { hashOf } from '../base/hash.ts';
import { LIMITS } from '../base/limits.ts';
import { textOf } from '../submission/submission.ts';

export interface Settings {
  /** Points by check id, where they differ from the rubric's. 0 drops a check. */
  points: Record<string, number>;
  timeLimitSeconds: number;
  model: string;
}

export const CONFIG_FILE = 'toolgrade.config.json';
export const DEFAULT_SETTINGS: Settings = { points: {}, timeLimitSeconds: LIMITS.runSeconds, model: 'qwen2.5:7b' };

const pointsSchema = (isLive: boolean): object => ({ type: 'integer', minimum: 0, maximum: isLive ? 0 : 1000 });

const SCHEMA = {
  type: 'object',
  additionalProperties: false,
  properties: {
    $schema: { type: 'string' },
    points: {
      type: 'object',
      additionalProperties: false,
      properties: Object.fromEntries(RUBRIC.map(({ id, tier }) => [id, pointsSchema(tier === 'live')])),
    },
    timeLimitSeconds: { type: 'number', exclusiveMinimum: 0, maximum: 600 },
    model: { type: 'string', minLength: 1 },
  },
};

export const unknownName = (kind: string, name: string, known: string[]): string =>
  `unknown ${kind} "${name}". Did you mean "${closest(name, known)}"?`;

function describe({ keyword, instancePath, params, message }: ErrorObject): string {
  if (keyword !== 'additionalProperties')
    return `${instancePath.slice(1).replaceAll('/', '.') || 'the settings'} ${message}`;
  const ids = RUBRIC.map(({ id }) => id);
  return instancePath === '/points'
    ? unknownName('check id', params.additionalProperty, ids)
    : unknownName('key', params.additionalProperty, Object.keys(DEFAULT_SETTINGS));
}

/** Checks settings from `source`, and fills in the defaults. */
export function checkSettings(value: unknown, source: string): Settings {
  const validate = new Ajv({ allErrors: true, validateSchema: false }).compile<Partial<Settings>>(SCHEMA);
  if (!validate(value)) throw new InputError(`${source}: ${validate.errors?.map(describe).join('; ')}`);
  const { points, timeLimitSeconds, model } = { ...DEFAULT_SETTINGS, ...value };
  if (RUBRIC.every(({ id, tier }) => tier !== 'required' || points[id] === 0)) {
    throw new InputError(`${source}: every required check is dropped, so there is nothing to grade`);
  }
  return { points, timeLimitSeconds, model };
}

/** Reads the file given, or else the current folder's settings if it has any. */
export function loadSettings(path?: string): Settings {
  if (path === undefined) return existsSync(CONFIG_FILE) ? loadSettings(CONFIG_FILE) : DEFAULT_SETTINGS;
  let value: unknown;
  try {
    value = JSON.parse(textOf(readFileSync(path)));
  } catch (error) {
    throw new InputError(`${path} cannot be read as JSON: ${messageOf(error)}`);
  }
  return checkSettings(value, path);
}

export const settingsHash = ({ points, timeLimitSeconds, model }: Settings): string =>
  hashOf([JSON.stringify([Object.entries(points).sort(), timeLimitSeconds, model])]);
