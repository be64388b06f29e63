import type { Words } from '../../graders/run/language.ts';

const ACCEPTED = 'Real Ollama accepts this, so it may have worked on your machine';

/** The four steps of a round-trip. */
export const roundTripHints = (words: Words) => ({
  'no-request': 'The answer has to come from the model. Send it the question and your tools, and wait for its reply.',
  'wrong-address': 'A chat is a POST. Compare your method and path with the handout, character by character.',
  'request-malformed': `The body is one JSON object, made with ${words.stringify}, that names a model and holds the messages. The server's words say what it could not read.`,
  'messages-missing':
    'The conversation goes in a list under the key "messages", in the plural, even when it is one message long.',
  'tool-shape':
    "Each provider has its own envelope for a tool; the handout shows them side by side. Ollama accepts Anthropic's without complaint, but the model then sees no tool.",
  'tools-not-advertised': `The model can only ask for the tools whose schemas are in the request, under "tools". ${ACCEPTED}, but then the model makes its answer up.`,
  'question-missing':
    'Send the question that you were given, as a message of the user, not one that is written into the code.',

  'stream-read-as-json':
    'The reply came as a stream, one JSON value a line. /api/chat streams unless the request turns that off.',
  'reply-misread': `The reply has no such field where you looked. ${words.replyRule}, then print it. On /v1 the message is inside the first of the choices, on /api/chat it is at the top, and its calls are a list.`,
  'call-not-noticed':
    "When the model wants a tool, its reply holds a call, not an answer. Take the call from the message, and run the tool that it names. Go by the call being there: a reply's reason for stopping may not mention it.",
  'arguments-not-parsed': `On /v1 the arguments arrive as a string of JSON. Turn that into ${words.object} with ${words.parse} before the tool gets it.`,
  'arguments-parsed-twice': `On /api/chat and with Anthropic, the arguments already are ${words.object}. Only /v1 sends a string that needs ${words.parse}.`,
  'arguments-ignored':
    'The model chooses the arguments, and they need not be the ones in the question. Pass on all that it sent.',
  'name-ignored': 'With two tools, the name in the call decides which one runs. Look the function up by that name.',
  'registry-bypassed':
    "Look the function up in REGISTRY by the name in the model's call. The registry is the list of what the model may run, and a new tool then needs no new branch.",
  'call-rejected': `The call was a good one, so the fault is in the code between it and the registry. The error that you sent says where: check the name that you look up, and that the arguments went through ${words.parse} once.`,
  'canned-result': `The model only asks: it is your code that must run the function, with the model's arguments. ${ACCEPTED}, but the result is the same whatever was asked.`,
  'code-executed': `Anyone who can talk to the model can choose what it sends, so with ${words.evaluators} they can run anything on your machine. Read arguments as data, and find functions in the registry.`,

  'no-second-request':
    "The tool's output is not the answer. Send it to the model in a second request, and let the model put it into words.",
  'result-not-sent': `The model remembers nothing and runs nothing: it learns the result only from a tool message in the next request. ${ACCEPTED}, but the model can only guess or ask again.`,
  'result-pasted': `A result has a role of its own, "tool". ${ACCEPTED}, but the model then takes a tool's output for something that was said to it, which is how injected text gets obeyed.`,
  'wrong-role': `A result's role is "tool". ${ACCEPTED}: it takes any role, but the model's template has no place for others, so the result may never be read.`,
  'question-dropped': `The server keeps no history, so each request holds the whole conversation, from the question on. ${ACCEPTED}, but the model no longer knows what was asked.`,
  'assistant-turn-missing': `The model remembers nothing, not even its own request. Add its message, with the call in it, before your result. ${ACCEPTED}, but the result then answers nothing, and OpenAI and Anthropic refuse it.`,
  'assistant-turn-altered': `Send the model's message back as it came: the same id, name and arguments. ${ACCEPTED}, but the model is then shown a request that it never made.`,
  'wrong-part-echoed':
    "What goes back is the model's message: the part of the reply that has a role, with the calls inside it. It is not the whole reply, the choice around it, or the call alone.",
  'turns-out-of-order': `Messages are read in order: the question, the model's request, and directly after it the result. ${ACCEPTED}, but OpenAI and Anthropic refuse it.`,
  'call-id-missing': `A result names the call that it answers, by that call's id. ${ACCEPTED}, but with two calls nothing says which result is which, and OpenAI and Anthropic refuse it.`,
  'call-id-mismatch': `The model gives each call a new id. Copy it from the call that you are answering. ${ACCEPTED}, but the result then answers no call, and OpenAI and Anthropic refuse it.`,
  'content-not-text': `A message's content is text. Turn the tool's result into a string with ${words.stringify}, and check that the tool returned something.`,
  'echoed-arguments': `Send the arguments back in the form in which they came: a string on /v1, ${words.object} elsewhere. Parse a copy for the tool, and leave the model's message alone.`,
  'result-garbled': `Joining an object to a string loses all that is in it; ${words.stringify} keeps it. ${ACCEPTED}, but the model gets no data and makes some up.`,
  'result-not-awaited': `An async tool gives a promise of its result. Await it before you turn it into text. ${ACCEPTED}, but the model gets no data and makes some up.`,
  'result-wrong': `The tool message must hold what the tool returned for this call. ${ACCEPTED}, but the model then answers from the wrong data.`,
  'message-padded':
    'The tool is lean, but the message that carries its result is not. Send the result alone: the model pays for the rest on each later turn.',

  'answer-shape': `${words.answerRule}: the text inside the model's last message.`,
  'answer-from-first-reply':
    'The first reply only asks for the tool. The answer is in the reply that follows your result.',
  'answer-not-from-model': `Hand on what the model said after it saw the result, not text of your own. ${words.answerRule}.`,
  'tokens-first-call':
    'The first call is made before the tool runs, so no result can change its count. Report the count of the last call.',
  'tokens-summed': "A sum is what you would pay, but this step compares one call. Report the last call's count alone.",
  'tokens-wrong':
    'Every reply reports its input tokens: usage.prompt_tokens on /v1, prompt_eval_count on /api/chat. A stream on /v1 has them only if stream_options.include_usage is set.',
});
