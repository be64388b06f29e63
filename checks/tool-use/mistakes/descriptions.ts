// What can be wrong with the descriptions in a tool's schema.
import { asList, asObject, asText, type Diagnosis, type JsonObject, show } from 'toolgrade/authoring';
import { misspeltKeyHint, mistakeOfRow } from 'toolgrade/diagnoses';
import type { ToolSchema } from '../reading/schemas.ts';

const MIN_WORDS = 4;

/** A segmenter also finds the words of languages that are written without spaces. */
const countWords = (text: string): number =>
  [...new Intl.Segmenter('en', { granularity: 'word' }).segment(text)].filter(({ isWordLike }) => isWordLike).length;

export const descriptionVague = mistakeOfRow<ToolSchema>({
  code: 'description-vague',
  when: ({ description }) => countWords(description) < MIN_WORDS,
  message: ({ description }) => `The description has ${countWords(description)} of the ${MIN_WORDS} words it needs.`,
  expected: 'what the tool does, in a sentence',
  seen: ({ description }) => show(description),
  hint: ({ schema }) =>
    misspeltKeyHint('description', Object.keys(asObject(asObject(schema).function))) ??
    'The description is all that the model knows about a tool. Say in a sentence what it does and when to use it; if you shortened it for the experiment, restore it.',
});

const isDescribed = ({ description, enum: values, anyOf: options }: JsonObject): boolean =>
  asText(description).trim() !== '' || asList(values).length > 0 || asList(options).map(asObject).some(isDescribed);

export const parameterUndescribed = mistakeOfRow({
  code: 'parameter-undescribed',
  when: ({ properties }: ToolSchema) => Object.entries(properties).find(([, each]) => !isDescribed(asObject(each))),
  message: (_, [name]) => `The parameter ${show(name)} is not described.`,
  expected: 'a description or an enum',
  seen: (_, [, property]) => show(property),
  hint: (_, [, property]) =>
    misspeltKeyHint('description', Object.keys(asObject(property))) ??
    'The model has to guess what an undescribed parameter wants. Give each one a description, or an enum of its values.',
});

export const descriptionCopiedFrom = (other: ToolSchema): Diagnosis<ToolSchema> =>
  mistakeOfRow<ToolSchema>({
    code: 'description-copied',
    when: ({ description }) => description.trim().toLowerCase() === other.description.trim().toLowerCase(),
    message: ({ tool }) => `${tool.name} has the same description as ${other.tool.name}.`,
    expected: 'a description of this tool',
    seen: ({ description }) => show(description),
    hint: 'The model chooses between tools by their descriptions, so two that are alike leave it guessing. Say what this one does.',
  });
