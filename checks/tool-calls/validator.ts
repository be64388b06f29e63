// Tries a learner's JSON Schema on sample values, with Ajv.
import { createContext, Script } from 'node:vm';
import { Ajv, type ValidateFunction } from 'ajv';
import { errorMessageOf } from '../../graders/base/errors.ts';
import type { Json, JsonObject } from '../../graders/base/json.ts';

/** A learner's schema runs its patterns and references in the grader's own process, so it needs a time limit. */
const TIME_LIMIT_MS = 2000;
/** The VM is no sandbox here. It is used because its `timeout` can interrupt synchronous code. */
const vmContext = createContext({});
const validationVmScript = new Script('work()');

/** Ajv keeps the code of every schema that it has compiled, removed or not, which adds up over a class. */
const MAX_CACHED_SCHEMAS = 100;

let shared: Ajv | undefined;
/** What `shared` has compiled, by the schema's text. A check tries one schema on many values. */
const compiledSchemas = new Map<string, ValidateFunction>();

function sharedAjvInstance(): Ajv {
  if (!shared || compiledSchemas.size >= MAX_CACHED_SCHEMAS) {
    compiledSchemas.clear();
    shared = new Ajv({
      strict: false,
      logger: false,
      validateFormats: false,
      addUsedSchema: false,
      code: { optimize: false },
    }).removeKeyword('id');
    // Compiles the meta-schema now, outside any learner's time limit.
    shared.validateSchema({});
  }
  return shared;
}

function withinTimeLimit<Value>(work: () => Value): Value {
  vmContext.work = work;
  return validationVmScript.runInContext(vmContext, { timeout: TIME_LIMIT_MS });
}

function compile(schema: JsonObject): ValidateFunction {
  const ajv = sharedAjvInstance();
  const text = JSON.stringify(schema);
  const known = compiledSchemas.get(text);
  if (known) return known;
  const validate = withinTimeLimit(() => ajv.compile(schema));
  // Unregisters the schema, so that another learner's schema cannot refer to it by its `$id`.
  ajv.removeSchema();
  compiledSchemas.set(text, validate);
  return validate;
}

/** Whether a learner's schema accepts each of `values`, or why it does not compile. */
export function trySchema(schema: JsonObject, values: Json[]): { accepts: boolean[] } | { error: string } {
  // Two keys are left out, so that a schema may name any draft, and cannot make validation return a promise.
  const { $schema: _draft, $async: _async, ...rules } = schema;
  try {
    const validate = compile(rules);
    return { accepts: withinTimeLimit(() => values.map((value) => validate(value))) };
  } catch (error) {
    // An interrupted compiler is in no state to be used again.
    shared = undefined;
    return { error: errorMessageOf(error) };
  }
}
