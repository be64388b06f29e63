// The schemas of the agent's three tools, judged by the calls that they accept and refuse. Each `row` is one mistake.
import { asList, asObject, type Diagnosis, firstOf, type JsonObject, show } from 'toolgrade/authoring';
import { listInWords, trySchema } from 'toolgrade/diagnoses';
import type { LoopStep } from '../steps.ts';
import { row } from './row.ts';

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

const SCHEMA_MISTAKES = [
  row({
    code: 'schema-invalid',
    when: ({ schema }: AdvertisedTool) => trySchema(schema, []).error,
    message: ({ name }) => `The parameters of ${name} are not valid JSON Schema.`,
    expected: 'a schema that compiles',
    seen: (_, error) => error,
    hint: "A schema uses JSON's names for types, such as string and array, and not those of your language. Its required is a list of names, beside properties.",
  }),
  row({
    code: 'schema-parameter',
    when({ example, schema }: AdvertisedTool) {
      const names = Object.keys(example);
      // No argument is a number, so a schema that accepts 7 for one does not give its type.
      const mistyped = names.map((parameter) => ({ ...example, [parameter]: 7 }));
      const [acceptsExample, ...acceptsMistyped] = trySchema(schema, [example, ...mistyped]).accepts;
      if (!acceptsExample) return 'refuses a well-formed call';
      const untyped = names.filter((_, index) => acceptsMistyped[index]);
      return untyped.length > 0 && `does not give the type of ${listInWords(untyped)}`;
    },
    message: ({ name }, fault) => `The schema of ${name} ${fault}.`,
    expected: ({ example }) => `a schema for arguments such as ${show(example)}`,
    seen: ({ schema }) => show(schema),
    hint: "The schema is all that the model knows of a tool. Under properties, give each argument the name and the type that the handout's table does, and require no others.",
  }),
  row({
    code: 'schema-required',
    when: ({ example, schema }: AdvertisedTool) =>
      Object.keys(example).find((key) => !asList(schema.required).includes(key)),
    message: ({ name }, key) => `The schema of ${name} lets the model leave out ${key}.`,
    expected: ({ example }) => `required: ${show(Object.keys(example))}`,
    seen: ({ schema }) => show(schema),
    hint: 'An argument is optional unless it is named in required, a list that stands beside properties.',
  }),
];

export const schemasWrong: Diagnosis<LoopStep> = (step) => {
  const schemaOf = (wanted: string): JsonObject =>
    asObject(step.opening?.request.tools.find(({ name }) => name === wanted)?.parameters);
  const tools = Object.entries(VALID_ARGUMENTS).map(([name, example]) => ({
    ...step,
    name,
    example,
    schema: schemaOf(name),
  }));
  return firstOf(tools, SCHEMA_MISTAKES);
};
