// `toolgrade/authoring`: what a course's own lab imports. docs/authoring.md describes each of these values.

export { asList, asObject, asText, type Json, type JsonObject, parseJson } from '../base/json.ts';
export { show } from '../base/show.ts';
export type { Files } from '../base/write.ts';
export {
  type ChatRequest,
  type Message,
  type Reply,
  replyOf,
  type Tool,
  type ToolCall,
} from '../endpoint/conversation.ts';
export { embeddingOf } from '../endpoint/embeddings.ts';
export type { PlannedCall, Script, ScriptedModel, Turn } from '../endpoint/script.ts';
export {
  type CallCase,
  type Case,
  type ConverseCase,
  oneOf,
  type Provider,
  planted,
  type ReadCase,
  type Run,
  type Seen,
  type Spy,
  type TestFileCase,
  type WithSource,
  type World,
} from '../lab/case.ts';
export type { Check, Explanation, Finding, Tier, Verdict } from '../lab/check.ts';
export { check, defineLab, extend, type LabChanges } from '../lab/declare.ts';
export type {
  AskOptions,
  Binding,
  Experiment,
  ExperimentContext,
  Lab,
  Part,
  Rubric,
  SectionInput,
} from '../lab/lab.ts';
export type { Block, Section } from '../lab/section.ts';
export type { RecordedExchange, SpiedCall } from '../run/conversations.ts';
export type { LanguageName, LanguageTerms } from '../run/language.ts';
export { type Outcome, type Place, returnedValue } from '../run/outcome.ts';
export type { TestResult } from '../run/raw-run.ts';
export type { FileChange, WorldFiles } from '../run/working-copies.ts';
export { codeOf, placeOf } from './explain/source.ts';
export {
  anyOf,
  type Diagnosis,
  type FindingDetails,
  firstOf,
  mistake,
  notBegun,
  partial,
  passed,
  skipped,
} from './mistake.ts';
export { answerWrong } from './mistakes/answer.ts';
export { pairingBroken } from './mistakes/pairing.ts';
export { questionMissing, requestFaulty } from './mistakes/request.ts';
export { noResult } from './mistakes/result.ts';
export { stoppedIn } from './mistakes/stops.ts';
export { shareOfTestsPassed, testFailed } from './mistakes/tests.ts';
export { type StagePlan, stagesOf } from './stages.ts';
export { fromTemplate } from './templates.ts';
export { type Trip, tripOf } from './trip.ts';
export { answersIn } from './written-answers.ts';
