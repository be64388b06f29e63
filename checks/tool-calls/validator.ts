// Tries a learner's JSON Schema on sample values, with Ajv.
import { createContext, runInContext } from 'node:vm';
import { Ajv } from 'ajv';
import { errorMessageOf } from '../../graders/base/errors.ts';
import type { Json, JsonObject } from '../../graders/base/json.ts';

/** A learner's schema runs its patterns and references in the grader's own process, so it needs a time limit. */
const TIME_LIMIT_MS = 2000;
/** The VM is no sandbox here. It is used because its `timeout` can interrupt synchronous code. */
const vmContext = createContext({});

const AJV_OPTIONS = {
  strict: false,
  logger: false,
  validateFormats: false,
  addUsedSchema: false,
  code: { optimize: false },
} as const;

/** This only checks schemas against the meta-schema, which is too slow to compile for each of them. */
let schemaChecker: Ajv | undefined;

/** Whether a learner's schema accepts each of `values`. One that cannot be used has no verdicts, and an `error`. */
export function trySchema(schema: JsonObject, values: Json[]): { accepts: boolean[]; error?: string } {
  // Two keys are left out, so that a schema may name any draft, and cannot make validation return a promise.
  const { $schema: _draft, $async: _async, ...rules } = schema;
  schemaChecker ??= new Ajv(AJV_OPTIONS);
  schemaChecker.validateSchema({}); // The first call compiles the meta-schema, outside any learner's time limit.
  vmContext.work = () => {
    schemaChecker?.validateSchema(rules, true);
    // Ajv remembers all that it compiles, so each schema gets its own, and no learner's can refer to another's.
    const validate = new Ajv({ ...AJV_OPTIONS, validateSchema: false }).removeKeyword('id').compile(rules);
    return values.map((value) => validate(value));
  };
  try {
    return { accepts: runInContext('work()', vmContext, { timeout: TIME_LIMIT_MS }) };
  } catch (error) {
    return { accepts: [], error: errorMessageOf(error) };
  }
}
