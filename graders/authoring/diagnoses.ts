// `toolgrade/diagnoses`: the mistakes and helpers that only the built-in labs share. Any release may change these.

export { isObject, leafValues, toText } from '../base/json.ts';
export { clip, closestName, listInWords } from '../base/show.ts';
export { advertisesTool, lastUserText, repliesOf, sendsArgumentsAsText, showCall } from '../endpoint/conversation.ts';
export { scriptedCalls, scriptOf } from '../endpoint/script.ts';
export { START_FOLDER } from '../lab/case.ts';
export { addExplanationToFinding } from '../lab/check.ts';
export { describeCall, transcriptOf } from '../lab/narration.ts';
export { stoppedBy } from '../run/outcome.ts';
export { CANARY_FUNCTION } from '../run/protocol.ts';
export { sequenceDiagramOf } from './diagram.ts';
export { explainRedefinition } from './explain/editing.ts';
export { declarationOf, firstLineOf, type LineFinder, lineInBlock, nearestLine } from './explain/lines.ts';
export { misspeltField, replyFieldLocationHint } from './explain/reply.ts';
export {
  answerLine,
  argumentsReadLine,
  resultContentLine,
  resultMessageLine,
  toolCallsConditionLine,
} from './explain/round-trip-lines.ts';
export { escapeRegExp, lineAt } from './explain/source.ts';
export { CODE_INJECTION, MULTILINE_STRING_INJECTION } from './injection.ts';
export { liveVerdict } from './live.ts';
export { unlessOnePasses, withExplanation } from './mistake.ts';
export { holdsFinalText } from './mistakes/answer.ts';
export { messageContentHint, misspeltKeyHint } from './mistakes/refusals.ts';
export { callNotNoticed, firstBlockAssumed, notParsedHint, replyNotRead } from './mistakes/reply.ts';
export { MODEL_GETS_NO_DATA_TEXT } from './mistakes/result.ts';
export { callUnanswered, noLoop, toolsDropped } from './mistakes/several-calls.ts';
export { stopDetails, uncaughtErrorMatching } from './mistakes/stops.ts';
export { readPackageFile } from './templates.ts';
export {
  forEachCall,
  hasArguments,
  lineThatSent,
  ollamaAcceptsThisRemark,
  type TripWithCall,
  toolMessagesForCall,
} from './trip.ts';
export { trySchema } from './validator.ts';
export { headingsIn, writtenTextOf } from './written-answers.ts';
