import type { Words } from '../../graders/run/language.ts';

/** Anthropic's format, the stretch goals and the reflection. */
export const stretchHints = (words: Words) => ({
  'wrong-provider':
    "This file is for Anthropic's own format, with its content blocks. The handout shows the two side by side.",
  'max-tokens-missing': 'Anthropic has no default for the length of an answer, so every request must give max_tokens.',
  'sampling-refused': "This version of Anthropic's API takes no temperature, top_p or top_k. Leave them out.",
  'result-misplaced':
    'Anthropic has no "tool" role. A result is a tool_result block in a message of the user, before any text there.',
  'first-block-assumed':
    'A reply is a list of blocks, and the call often follows some text. Find blocks by their type, not by their position.',
  'call-unanswered':
    'One reply can hold several calls, and each needs a result of its own. Real Ollama accepts a call that is never answered, but the model then makes that result up; OpenAI and Anthropic refuse it.',
  'results-merged':
    'Each call gets a tool message of its own, under its own id. Real Ollama accepts merged results, but one call is left unanswered, which OpenAI and Anthropic refuse.',
  'asked-too-early':
    'Answer every call of a reply first, then ask the model once. Real Ollama accepts a half-answered request, but the model then answers from half of the data.',
  'assistant-turn-repeated':
    "The model's message is one turn, however many calls it holds. Add it once, before the loop over its calls. Real Ollama accepts the repeat, but the model sees requests that it never made.",
  'no-loop':
    'A model may ask for one tool, read the result, and then ask for another. Keep going until a reply asks for none.',
  'bad-call-crash':
    'A model can leave out an argument, or name a tool that does not exist. Catch that, and send the problem back as the result, so that the model can put it right.',
  'bad-call-answered':
    'Nothing makes a model keep to the schema. Check the name and the arguments before you run a tool, and send back what was wrong instead of a guess.',
  'no-tool-crash':
    'A reply need not hold a call. Check whether there is one before you read it; if there is none, the reply is the answer.',
  'needless-work':
    'When the first reply asks for no tool, it is the answer. There is nothing to run, and nothing more to ask.',
  'dispatcher-bypassed': `Only the envelopes differ between providers. Have each round-trip take the name and the arguments out of its own, and hand them to ${words.runTool}, which alone uses the registry.`,
  'reflection-unanswered':
    'Keep both questions as ## headings, and write your answer beneath each, outside the comment.',
});
