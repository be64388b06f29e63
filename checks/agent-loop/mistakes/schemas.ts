// The three schemas, judged by the calls that they accept and refuse.
import { anyOf, asList, asObject, type Diagnosis, firstOf, type JsonObject, mistake, show } from 'toolgrade/authoring';
import { firstLineOf, type LineFinder, lineInBlock, listInWords, nearestLine, trySchema } from 'toolgrade/diagnoses';
import type { LoopStep } from '../steps.ts';

/** A well-formed call of each tool. */
const VALID_ARGUMENTS: Record<string, JsonObject> = {
  read_file: { path: 'plan.txt' },
  write_file: { path: 'NOTES.md', content: 'A note.' },
  run_shell: { command: ['cat', 'plan.txt'] },
};

interface AdvertisedTool extends LoopStep {
  name: string;
  example: JsonObject;
  schema: JsonObject;
}

const lineInToolSchema =
  (...patterns: RegExp[]): LineFinder<AdvertisedTool> =>
  (tool, near) =>
    lineInBlock(nearestLine(new RegExp(`["']${tool.name}["']\\s*,`)), ...patterns)(tool, near);

const schemaInvalid = mistake<AdvertisedTool>({
  code: 'schema-invalid',
  detect(tool) {
    const validation = trySchema(tool.schema, []);
    return (
      'error' in validation && {
        message: `The parameters of ${tool.name} are not valid JSON Schema.`,
        expected: 'a schema that compiles',
        seen: validation.error,
      }
    );
  },
  line: firstLineOf(nearestLine(/\btype["']?: ["'](?!(function|object|string|array)["'])/), lineInToolSchema()),
  hint: "A schema uses JSON's names for types, such as string and array, and not those of your language. Its required is a list of names, beside properties.",
});

const schemaParameterWrong = mistake<AdvertisedTool>({
  code: 'schema-parameter',
  detect(tool) {
    const { name, example, schema } = tool;
    const names = Object.keys(example);
    const mistyped = names.map((parameter) => ({ ...example, [parameter]: 7 }));
    const validation = trySchema(schema, [example, ...mistyped]);
    const [acceptsExample, ...acceptsMistyped] = 'accepts' in validation ? validation.accepts : [];
    const message = acceptsExample
      ? `The schema of ${name} does not give the type of ${listInWords(names.filter((_, index) => acceptsMistyped[index]))}.`
      : `The schema of ${name} refuses a well-formed call.`;
    return (
      (!acceptsExample || acceptsMistyped.includes(true)) && {
        seen: show(tool.schema),
        message,
        expected: `a schema for arguments such as ${show(example)}`,
      }
    );
  },
  line: lineInToolSchema(/\btype\b/),
  hint: "The schema is all that the model knows of a tool. Under properties, give each argument the name and the type that the handout's table does, and require no others.",
});

const schemaRequiredListWrong = mistake<AdvertisedTool>({
  code: 'schema-required',
  detect(tool) {
    const optional = Object.keys(tool.example).filter((name) => !asList(tool.schema.required).includes(name));
    return (
      optional.length > 0 && {
        seen: show(tool.schema),
        message: `The schema of ${tool.name} lets the model leave out ${listInWords(optional)}.`,
        expected: `required: ${show(Object.keys(tool.example))}`,
      }
    );
  },
  line: firstLineOf(nearestLine(/\brequired\b/, /\bproperties\b.*\}/), lineInToolSchema()),
  hint: 'An argument is optional unless it is named in required, a list that stands beside properties.',
});

export const schemasWrong: Diagnosis<LoopStep> = (step) => {
  const schemaOf = (wanted: string): JsonObject =>
    asObject(step.opening?.request.tools.find(({ name }) => name === wanted)?.parameters);
  const tools = Object.entries(VALID_ARGUMENTS).map(([name, example]) => ({
    ...step,
    name,
    example,
    schema: schemaOf(name),
  }));
  return firstOf(tools, [anyOf(schemaInvalid, schemaParameterWrong, schemaRequiredListWrong)]);
};
