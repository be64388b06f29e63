// Sends HTTP requests to one Canvas server. No other code has access to the token.
import { setTimeout } from 'node:timers/promises';
import { errorMessageOf, InputError } from '../../base/errors.ts';
import { asList, asObject, asText, type Json, parseJson } from '../../base/json.ts';
import { LIMITS } from '../../base/limits.ts';
import { isSecureUrl } from './assignment-url.ts';

/** A request that failed. `isRetryable` is set if the fault was the server's or the network's, and so may not happen again. */
export class RequestError extends InputError {
  readonly isRetryable: boolean;

  constructor(message: string, isRetryable = false) {
    super(message);
    this.isRetryable = isRetryable;
  }
}

export interface HttpReply {
  json: Json | undefined;
  status: number;
  headers: Headers;
}

const MAX_RATE_LIMIT_RETRIES = 8;
const MAX_REQUEST_ATTEMPTS = 3;
const MAX_WAIT_SECONDS = 120;

/** Retries `work` after a server or network error. `work` must be safe to run more than once. */
export async function withRetry<Value>(work: () => Promise<Value>): Promise<Value> {
  for (let tries = 1; ; tries++) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof RequestError && error.isRetryable) || tries === MAX_REQUEST_ATTEMPTS) throw error;
      await setTimeout(500 * tries);
    }
  }
}

export class CanvasConnection {
  readonly origin: string;
  readonly #token: string;
  readonly #onWait: (seconds: number) => void;

  constructor(origin: string, token: string | undefined, onWait: (seconds: number) => void) {
    this.origin = origin;
    this.#token = token?.trim() ?? '';
    this.#onWait = onWait;
    if (!this.#token)
      throw new InputError(
        'Set CANVAS_TOKEN to an access token. Canvas makes one under Account, Settings, New Access Token.',
      );
    if (/[^!-~]/.test(this.#token))
      throw new InputError('CANVAS_TOKEN contains a space or another character that is not valid in a token.');
  }

  /** The token is sent only to Canvas's own origin. Redirects are not followed, since they could lead to any host. */
  async send(method: string, address: string, body?: URLSearchParams | FormData): Promise<HttpReply> {
    const url = new URL(address, this.origin);
    if (!isSecureUrl(url) || (url.protocol === 'http:' && this.origin.startsWith('https:')))
      throw new RequestError(`Canvas pointed to ${url.protocol}//${url.host}, which is not https.`);
    // A file upload has its own signature, so it needs no token even if it goes to Canvas's origin.
    const hasToken = url.origin === this.origin && !(body instanceof FormData);
    const headers = {
      accept: 'application/json+canvas-string-ids',
      ...(hasToken && { authorization: `Bearer ${this.#token}` }),
    };
    for (let throttles = 0; ; throttles++) {
      const { text, ...reply } = await this.#fetch(url, { method, headers, body });
      const { status } = reply;
      const isThrottled = status === 429 || (status === 403 && /rate limit exceeded/i.test(text));
      if (status < 400) return { ...reply, json: parseJson(text) };
      if (status === 401 && hasToken && reply.headers.has('www-authenticate'))
        throw new InputError(
          `${url.host} does not accept CANVAS_TOKEN: it is wrong, has expired, or is for another Canvas.`,
        );
      if (!isThrottled)
        throw new RequestError(this.#masked(`${url.host} answered ${status}${errorDetail(text)}`), status >= 500);
      if (throttles === MAX_RATE_LIMIT_RETRIES)
        throw new InputError(`${url.host} is still throttling. Run the same command later to continue.`);
      const retryAfter = Number.parseFloat(reply.headers.get('retry-after') ?? '');
      const seconds = Math.min(MAX_WAIT_SECONDS, retryAfter >= 0 ? retryAfter : 2 ** throttles);
      this.#onWait(seconds);
      await setTimeout(1000 * seconds);
    }
  }

  async #fetch(url: URL, request: RequestInit): Promise<Omit<HttpReply, 'json'> & { text: string }> {
    try {
      const signal = AbortSignal.timeout(1000 * LIMITS.canvasRequestSeconds);
      const response = await fetch(url, { ...request, redirect: 'manual', signal });
      return { status: response.status, headers: response.headers, text: await response.text() };
    } catch (error) {
      const cause = errorMessageOf((error as Error).cause ?? error) || errorMessageOf(error);
      throw new RequestError(this.#masked(`${url.host} did not answer: ${cause}`), true);
    }
  }

  #masked(text: string): string {
    return text.replaceAll(this.#token, '[token]').slice(0, 300);
  }
}

function errorDetail(text: string): string {
  const { errors, error, message } = asObject(parseJson(text));
  const cause = [asObject(asList(errors)[0]).message, asObject(errors).message, errors, error, message]
    .map(asText)
    .find(Boolean);
  return cause ? `: ${cause}` : '';
}
