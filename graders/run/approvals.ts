import { type Exchange, replyOf } from '../model/conversation.ts';

/** The mock server's path at which the grader's code in the learner's process asks what to type next. */
export const APPROVAL_PATH = '/toolgrade/approval';

/** A program may ask twice about one call, but one that keeps asking must reach the end of its input. */
const MAX_APPROVALS_PER_CALL = 2;

/** Approves a call that awaits its result, as the person at the keyboard would if the program asked "Run this? y/n". */
export class Approvals {
  #exchange: Exchange | undefined;
  #promptCount = 0;

  /** `last` is the latest request and its reply. The count of prompts starts again whenever that changes. */
  answer(last: Exchange | undefined): 'y' | '' {
    this.#promptCount = last === this.#exchange ? this.#promptCount + 1 : 1;
    this.#exchange = last;
    return this.#promptCount <= MAX_APPROVALS_PER_CALL * (replyOf(last)?.calls.length ?? 0) ? 'y' : '';
  }
}
