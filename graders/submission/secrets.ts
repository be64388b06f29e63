// Keeps a learner's API keys and passwords out of runs, results and reports.
import { parse } from 'dotenv';
import { namedSecretsIn, type TextRange } from './named-secrets.ts';

export const DUMMY_KEYS = { ANTHROPIC_API_KEY: 'sk-ant-not-a-real-key', OPENAI_API_KEY: 'not-a-real-key' };

const SECRET_NAME = /KEY|TOKEN(?!S|_?(LIMIT|BUDGET|LOG))|SECRET|PASS(WORD|WD|PHRASE|$)|CREDENTIAL|AUTH(?!OR)/i;
const EMPTY_OR_SHORT_NUMBER = /^\d{0,7}$/;
const PASSWORD_IN_URL = /(?<=:\/\/[^/\s:@]{1,100}:)[^/\s@]{1,200}(?=@)/g;
/** The forms of the keys that Anthropic, OpenAI, GitHub, Hugging Face, Groq, Google, AWS and Canvas issue. */
const API_KEY_PATTERN =
  /\b(sk-[\w-]{24,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|hf_\w{30,}|gsk_\w{30,}|AIza[\w-]{30,}|AKIA[A-Z\d]{16}|\d{1,6}~[A-Za-z\d]{40,})/g;
/** A shorter secret is masked only where it is assigned, since masking it everywhere would hide ordinary words. */
const MIN_SECRET_LENGTH = 8;
const MAX_SECRETS = 200;

/** Replaces the secrets in a `.env` file with dummy keys. Returns the new text and the secrets that were removed. */
export function withDummySecrets(dotenv: string): { text: string; secrets: string[] } {
  const secrets: string[] = [];
  const settings = Object.entries(parse(dotenv)).map(([name, value]) => {
    const isSecret = (SECRET_NAME.test(name) && !EMPTY_OR_SHORT_NUMBER.test(value)) || containsApiKey(value);
    secrets.push(...(isSecret ? [value] : (value.match(PASSWORD_IN_URL) ?? [])));
    const isAnthropicKey = /anthropic|claude/i.test(name) || value.startsWith('sk-ant-');
    const dummy = DUMMY_KEYS[isAnthropicKey ? 'ANTHROPIC_API_KEY' : 'OPENAI_API_KEY'];
    return [name, isSecret ? dummy : value.replace(PASSWORD_IN_URL, dummy)];
  });
  // The standard API keys are always set, in case the learner blanked them before submitting.
  const lines = Object.entries({ ...Object.fromEntries(settings), ...DUMMY_KEYS }).map(
    ([name, value]) => `${name}=${quoteIfNeeded(String(value))}\n`,
  );
  return { text: lines.join(''), secrets };
}

/** Picks the secrets to mask wherever they appear. The longest come first, since one may contain another. */
export const secretsToMask = (secrets: string[]): string[] =>
  [...new Set(secrets)]
    .filter(({ length }) => length >= MIN_SECRET_LENGTH)
    .slice(0, MAX_SECRETS)
    .sort((a, b) => b.length - a.length);

/** Quotes a `.env` value only if it must, because programs that parse the file by hand seldom strip quotes. */
function quoteIfNeeded(value: string): string {
  if (!/[#\n]|^["'\s]|\s$/.test(value)) return value;
  return value.includes("'") ? `"${value}"` : `'${value}'`;
}

export const containsApiKey = (text: string): boolean =>
  (text.match(API_KEY_PATTERN) ?? []).some((key) => /\d/.test(key));

const maskLines = (secret: string): string => secret.replace(/.+/g, '[masked]');

/**
 * Masks `secrets`, values assigned to secret-like names, and anything shaped like an API key. Line numbers are kept.
 */
export function maskSecrets(text: string, secrets: string[] = [], named: TextRange[] = namedSecretsIn(text)): string {
  let [kept, position] = ['', 0];
  for (const { start, end } of named.toSorted((a, b) => a.start - b.start)) {
    if (start >= position) kept += text.slice(position, start) + maskLines(text.slice(start, end));
    position = Math.max(position, end);
  }
  return secrets
    .reduce((rest, secret) => rest.replaceAll(secret, maskLines), kept + text.slice(position))
    .replace(API_KEY_PATTERN, maskLines)
    .replace(PASSWORD_IN_URL, maskLines);
}

/** A value as JSON, with every string in it masked, except those of the fields named in `keep`. */
export function maskedJson(value: unknown, secrets: string[], keep: string[] = []): string {
  // Each request repeats the whole conversation, so most strings occur many times.
  const masked = new Map<string, string>();
  return JSON.stringify(value, (field, child) => {
    if (typeof child !== 'string' || child.length < MIN_SECRET_LENGTH || keep.includes(field)) return child;
    if (!masked.has(child)) masked.set(child, maskSecrets(child, secrets));
    return masked.get(child);
  });
}

/** Returns a copy of a JSON value with the secrets in its strings masked, except in the fields named in `keep`. */
export const maskDeep = <Value>(value: Value, secrets: string[], keep?: string[]): Value =>
  JSON.parse(maskedJson(value, secrets, keep));
