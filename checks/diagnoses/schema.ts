import { asList, asObject, asText, isObject, type Json, type JsonObject } from '../../graders/base/json.ts';
import type { Evidence } from '../../graders/evidence/evidence.ts';
import { returnedValue } from '../../graders/run/outcome.ts';
import { type Finding, finding, firstFinding, given } from '../check.ts';
import { show } from './show.ts';
import { stoppedIn } from './stops.ts';
import { trySchema } from './validator.ts';

const EXPORT_NAMES = { weatherSchema: 'WEATHER_SCHEMA', timeSchema: 'TIME_SCHEMA' };
type Which = keyof typeof EXPORT_NAMES;

/** A tool's name, and the parameter that it cannot do without. */
interface Signature {
  name: string;
  parameter: string;
}

/** Arguments that a schema must accept or refuse, and what it means if it does not. */
export interface Rule {
  args: JsonObject;
  accepted: boolean;
  mistake: Finding['mistake'];
  message: string;
}

const ENVELOPE = "{ type: 'function', function: { name, description, parameters } }";
const LEAST_WORDS = 4;
const segmenter = new Intl.Segmenter('en', { granularity: 'word' });

export const schemaOf = ({ exports }: Evidence, which: Which): Json | undefined =>
  asObject(returnedValue(exports))[which];

/** Looks past a wrong envelope, which is another check's business. */
function partsOf(schema: Json | undefined): { description: string; parameters: JsonObject; properties: JsonObject } {
  const definition = asObject(asObject(schema).function ?? schema);
  const parameters = asObject(definition.parameters ?? definition.input_schema);
  return { description: asText(definition.description), parameters, properties: asObject(parameters.properties) };
}

export function isWritten(evidence: Evidence, which: Which): boolean {
  const { description, parameters, properties } = partsOf(schemaOf(evidence, which));
  return description !== '' || Object.keys(properties).length > 0 || Array.isArray(parameters.properties);
}

/** The values that the schema lists for a parameter. */
export const listedValues = (evidence: Evidence, parameter: string): Json[] =>
  asList(asObject(partsOf(schemaOf(evidence, 'weatherSchema')).properties[parameter]).enum);

function notWritten(evidence: Evidence, which: Which): Finding | undefined {
  const schema = schemaOf(evidence, which);
  const name = EXPORT_NAMES[which];
  const stop = stoppedIn(evidence.exports, ENVELOPE);
  if (stop || isWritten(evidence, which)) return stop;
  if (schema === undefined)
    return finding('missing-export', `${evidence.places[which].file} does not export ${name}.`, ENVELOPE, 'nothing');
  if (schema !== null && !isObject(schema)) return undefined;
  return finding('not-started', `${name} has no description and no parameters yet.`, ENVELOPE, show(schema));
}

export function schemaIsWrong(evidence: Evidence, which: Which, tool: Signature, rules: Rule[]): Finding | undefined {
  const schema = schemaOf(evidence, which);
  return given(
    EXPORT_NAMES[which],
    notWritten(evidence, which) ?? wrongEnvelope(schema, tool.name) ?? breaksRule(schema, tool, rules),
  );
}

function wrongEnvelope(schema: Json | undefined, name: string): Finding | undefined {
  const { type, function: definition } = asObject(schema);
  if (type !== 'function' || !isObject(definition) || !isObject(definition.parameters)) {
    return finding('schema-envelope', 'The schema is not in the envelope that Ollama reads.', ENVELOPE, show(schema));
  }
  if (definition.name === name) return undefined;
  return finding('schema-name', `The schema does not call the tool ${name}.`, show(name), show(definition.name));
}

function breaksRule(schema: Json | undefined, { parameter }: Signature, rules: Rule[]): Finding | undefined {
  const { parameters, properties } = partsOf(schema);
  const tried = trySchema(
    parameters,
    rules.map((rule) => rule.args),
  );
  if ('error' in tried || parameters.type !== 'object') {
    const reason = 'error' in tried ? tried.error : 'its type is not "object"';
    return finding(
      'schema-invalid',
      `parameters is not a usable JSON Schema: ${reason}`,
      'the schema of an object',
      show(parameters),
    );
  }
  if (!properties[parameter]) {
    return finding(
      'schema-parameter',
      `The schema has no parameter "${parameter}".`,
      show(parameter),
      show(Object.keys(properties)),
    );
  }
  const broken = rules.find((rule, index) => rule.accepted !== tried.accepts[index]);
  if (!broken) return undefined;
  const expected = `a schema that ${broken.accepted ? 'accepts' : 'refuses'} ${show(broken.args)}`;
  return finding(broken.mistake, broken.message, expected, show(parameters));
}

export function descriptionIsPoor(evidence: Evidence, which: Which): Finding | undefined {
  const { description, properties } = partsOf(schemaOf(evidence, which));
  const words = [...segmenter.segment(description)].filter((segment) => segment.isWordLike).length;
  const vague = (): Finding =>
    finding(
      'description-vague',
      `The description has ${words} of the ${LEAST_WORDS} words it needs.`,
      'what the tool does, in a sentence',
      show(description),
    );
  const bare = firstFinding(Object.entries(properties), ([name, property]) =>
    asText(asObject(property).description).trim() || asList(asObject(property).enum).length > 0
      ? undefined
      : finding(
          'parameter-undescribed',
          `The parameter ${show(name)} is not described.`,
          'a description or an enum',
          show(property),
        ),
  );
  const found = given(EXPORT_NAMES[which], notWritten(evidence, which) ?? (words < LEAST_WORDS ? vague() : bare));
  return found && { ...found, where: found.where ?? evidence.places[which] };
}
