// `toolgrade/authoring`: all that a lab may import. docs/authoring.md shows it in use.

export {
  asList,
  asObject,
  asText,
  isObject,
  type Json,
  type JsonObject,
  leavesOf,
  parseJson,
  toText,
} from '../base/json.ts';
export { clip, inWords, lookalike, show } from '../base/show.ts';
export type { Files } from '../base/write.ts';
export {
  advertises,
  type ChatRequest,
  lastUserText,
  type Message,
  type Reply,
  repliesOf,
  replyOf,
  sendsArgumentsAsText,
  showCall,
  type Tool,
  type ToolCall,
} from '../endpoint/conversation.ts';
export type { PlannedCall, Script } from '../endpoint/script.ts';
export type { CallCase, Case, ConverseCase, Provider, ReadCase, Run, Seen, Spy, World } from '../lab/case.ts';
export { oneOf, planted, START_FOLDER } from '../lab/case.ts';
export type { Check, Finding, Tier, Verdict } from '../lab/check.ts';
export { type Changes, check, defineLab, extend } from '../lab/declare.ts';
export type { Asking, Binding, Experiment, Graded, Lab, Part, Rubric, Workbench } from '../lab/lab.ts';
export { tellCall, transcriptOf } from '../lab/narration.ts';
export type { Block, Section } from '../lab/section.ts';
export type { LanguageName, Words } from '../run/language.ts';
export { type Outcome, type Place, returnedValue, stoppedBy } from '../run/outcome.ts';
export { CANARY } from '../run/protocol.ts';
export type { RecordedExchange, SpiedCall } from '../run/recorder.ts';
export type { FileChange, WorldFiles } from '../run/working-copies.ts';
export { diagramOf } from './diagram.ts';
export { misspeltField, whereInReply } from './explain/reply.ts';
export { codeOf, lineAt, placeOf } from './explain/source.ts';
export { INJECTION } from './injection.ts';
export { liveVerdict } from './live.ts';
export {
  anyOf,
  type Diagnosis,
  type Found,
  firstOf,
  mistake,
  notBegun,
  passed,
  skipped,
  unlessOnePasses,
} from './mistake.ts';
export { answerWrong, holdsFinalText } from './mistakes/answer.ts';
export { pairingBroken } from './mistakes/pairing.ts';
export { contentHint, keyHint } from './mistakes/refusals.ts';
export { callNotNoticed, firstBlockAssumed, notParsedHint, replyNotRead } from './mistakes/reply.ts';
export { questionMissing, requestFaulty } from './mistakes/request.ts';
export { NO_DATA, noResult } from './mistakes/result.ts';
export { callUnanswered, noLoop, toolsDropped } from './mistakes/several-calls.ts';
export { errorLike, stopEvidence, stoppedIn } from './mistakes/stops.ts';
export { type StagePlan, stagesOf } from './stages.ts';
export { fromTemplate, packagedText } from './templates.ts';
export {
  type CallIn,
  forEachCall,
  hasArguments,
  ollamaAccepts,
  resultsOf,
  senderOf,
  type Trip,
  tripOf,
} from './trip.ts';
export { trySchema } from './validator.ts';
