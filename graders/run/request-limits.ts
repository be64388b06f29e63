import { LIMITS, MB } from '../base/limits.ts';
import { type StoppedOutcome, stoppedOutcome } from './outcome.ts';

/** Counts the requests of one run, and their bytes. */
export class RequestLimits {
  #requests = 0;
  #bytes = 0;

  /** Returns why the run must stop, if this request is past a limit. Embedding requests count only for their bytes. */
  add(bytes: number, embeddingCount: number): StoppedOutcome | undefined {
    this.#bytes += bytes;
    if (++this.#requests - embeddingCount > LIMITS.requestsPerRun)
      return stoppedOutcome('request-limit', `it made more than ${LIMITS.requestsPerRun} requests in one run`);
    if (bytes > LIMITS.requestBytes)
      return stoppedOutcome('request-too-large', `it sent a request of more than ${LIMITS.requestBytes / MB} MB`);
    if (this.#bytes > LIMITS.requestBytesPerRun)
      return stoppedOutcome('request-too-large', `it sent more than ${LIMITS.requestBytesPerRun / MB} MB in one run`);
    return undefined;
  }
}
