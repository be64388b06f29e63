// `toolgrade/diagnoses`: the mistakes and helpers that only the built-in labs share. Any release may change these.

export { sequenceDiagramOf } from '../checks/tool-calls/diagram.ts';
export { liveVerdict } from '../checks/tool-calls/live.ts';
export { holdsFinalText } from '../checks/tool-calls/mistakes/answer.ts';
export { CITY_NAME_HALVES, codeExecuted } from '../checks/tool-calls/mistakes/code-execution.ts';
export { messageContentHint, misspeltKeyHint } from '../checks/tool-calls/mistakes/refusals.ts';
export { callNotNoticed, firstBlockAssumed, notParsedHint, replyNotRead } from '../checks/tool-calls/mistakes/reply.ts';
export { callUnanswered, noLoop, toolsDropped } from '../checks/tool-calls/mistakes/several-calls.ts';
export {
  forEachCall,
  functionThatSent,
  hasArguments,
  ollamaAccepts,
  type TripWithCall,
  toolMessagesForCall,
} from '../checks/tool-calls/trip.ts';
export { trySchema } from '../checks/tool-calls/validator.ts';
export { isObject, leafValues, toText } from './base/json.ts';
export { clip, closestName, listInWords } from './base/show.ts';
export { explainRedefinition } from './lab/authoring/explain/editing.ts';
export { misspeltFieldHint, replyFieldLocationHint, replyFieldPaths } from './lab/authoring/explain/reply.ts';
export { escapeRegExp } from './lab/authoring/explain/source.ts';
export { unlessOnePasses, withExplanation } from './lab/authoring/mistake.ts';
export { mistakeOfRow, mistakeTable, type Row } from './lab/authoring/mistake-table.ts';
export { uncaughtErrorMatching } from './lab/authoring/mistakes/stops.ts';
export { readPackageFile } from './lab/authoring/templates.ts';
export { headingsIn, writtenTextOf } from './lab/authoring/written-answers.ts';
export { START_FOLDER } from './lab/case.ts';
export { describeCall, transcriptOf } from './lab/narration.ts';
export { advertisesTool, lastUserText, repliesOf, sendsArgumentsAsText, showCall } from './model/conversation.ts';
export { scriptedCalls, scriptOf } from './model/script.ts';
export { functionOf, stoppedBy } from './run/outcome.ts';
