// A learner's keys never reach a run, a result or a report.
import { parse } from 'dotenv';

export const DUMMY_KEYS = { ANTHROPIC_API_KEY: 'sk-ant-not-a-real-key', OPENAI_API_KEY: 'not-a-real-key' };

const SECRET_NAME = /KEY|TOKEN(?!S|_?(LIMIT|BUDGET|LOG))|SECRET|PASS(WORD|WD|PHRASE|$)|CREDENTIAL|AUTH(?!OR)/i;
const PASSWORD_IN_URL = /(?<=:\/\/[^/\s:@]{1,100}:)[^/\s@]{1,200}(?=@)/g;
/** The forms of the keys that Anthropic, OpenAI, GitHub, Hugging Face, Groq, Google, AWS and Canvas issue. */
const ISSUED_KEY =
  /\b(sk-[\w-]{24,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|hf_\w{30,}|gsk_\w{30,}|AIza[\w-]{30,}|AKIA[A-Z\d]{16}|\d{1,6}~[A-Za-z\d]{40,})/g;
/** A long quoted value that is given to a name such as `apiKey` or `PASSWORD`. */
const ASSIGNED_SECRET =
  /(?<=(?:api[_-]?key|token|secret|password)["']?\s{0,3}[:=]\s{0,3}["'`])(?=[^\s"'`$]{0,200}\d)[^\s"'`$]{8,200}(?=["'`])/gi;
const SHORTEST_SECRET = 8;

/** A `.env` file with the same settings and no secret, and the secrets that it had. */
export function withDummySecrets(dotenv: string): { text: string; secrets: string[] } {
  const secrets: string[] = [];
  const settings = Object.entries(parse(dotenv)).map(([name, value]) => {
    const isSecret = (SECRET_NAME.test(name) && !/^\d{0,7}$/.test(value)) || holdsIssuedKey(value);
    secrets.push(...(isSecret ? [value] : (value.match(PASSWORD_IN_URL) ?? [])));
    const isAnthropics = /anthropic|claude/i.test(name) || value.startsWith('sk-ant-');
    const dummy = DUMMY_KEYS[isAnthropics ? 'ANTHROPIC_API_KEY' : 'OPENAI_API_KEY'];
    return [name, isSecret ? dummy : value.replace(PASSWORD_IN_URL, dummy)];
  });
  // A key that was left blank for handing in gets the dummy too.
  const lines = Object.entries({ ...Object.fromEntries(settings), ...DUMMY_KEYS }).map(
    ([name, value]) => `${name}=${quoted(String(value))}\n`,
  );
  return { text: lines.join(''), secrets: secrets.filter(({ length }) => length >= SHORTEST_SECRET) };
}

/** Programs that read the file by hand seldom strip quotes, so there are none unless the value needs them. */
function quoted(value: string): string {
  if (!/[#\n]|^["'\s]|\s$/.test(value)) return value;
  return value.includes("'") ? `"${value}"` : `'${value}'`;
}

export const holdsIssuedKey = (text: string): boolean => (text.match(ISSUED_KEY) ?? []).some((key) => /\d/.test(key));

/** `text` without `secrets`, and without anything that has the form of a key. Its lines stay where they were. */
export function masked(text: string, secrets: string[] = []): string {
  const hidden = (secret: string): string => secret.replace(/.+/g, '[masked]');
  return secrets
    .reduce((rest, secret) => rest.replaceAll(secret, hidden), text)
    .replace(ISSUED_KEY, hidden)
    .replace(ASSIGNED_SECRET, hidden)
    .replace(PASSWORD_IN_URL, hidden);
}

/** A copy of a JSON value, with every string in it masked. */
export const maskedThroughout = <Value>(value: Value, secrets: string[]): Value =>
  JSON.parse(
    JSON.stringify(value, (_key, child) =>
      typeof child === 'string' && child.length >= SHORTEST_SECRET ? masked(child, secrets) : child,
    ),
  );
