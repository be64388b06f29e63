import { createContext, Script } from 'node:vm';
import { Ajv, type ValidateFunction } from 'ajv';
import { errorMessageOf } from '../base/errors.ts';
import type { Json, JsonObject } from '../base/json.ts';

/** A schema's patterns and references run in the grader's own process, so they get a limit too. */
const TIME_LIMIT_MS = 2000;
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

/** Whether a learner's schema accepts each of `values`, or why it does not compile. */
export function trySchema(schema: JsonObject, values: Json[]): { accepts: boolean[] } | { error: string } {
  const { $schema: _anyDraft, $async: _never, ...rules } = schema;
  const ajv = sharedAjvInstance();
  vmContext.work = (): boolean[] => {
    const text = JSON.stringify(rules);
    const validate = compiledSchemas.get(text) ?? ajv.compile(rules);
    compiledSchemas.set(text, validate);
    return values.map((value) => validate(value));
  };
  try {
    return { accepts: validationVmScript.runInContext(vmContext, { timeout: TIME_LIMIT_MS }) };
  } catch (error) {
    // An interrupted compiler is in no state to be used again.
    shared = undefined;
    return { error: errorMessageOf(error) };
  } finally {
    ajv.removeSchema();
  }
}
