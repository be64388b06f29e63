import { terminalText } from '../render/escape.ts';

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function warn(text: string): void {
  process.stderr.write(`${text.split('\n').map(terminalText).join('\n')}\n`);
}

/** Rewrites one line in place. Only for a terminal. */
export function status(text: string): void {
  process.stderr.write(`\r\x1b[K${text.slice(0, (process.stderr.columns || 80) - 1)}`);
}

let ticker: NodeJS.Timeout | undefined;

/** Shows what is being waited for: with the seconds so far on a terminal, as one plain line elsewhere. */
export function showWait(waitingFor?: string): void {
  clearInterval(ticker);
  if (!process.stderr.isTTY) {
    if (waitingFor) warn(`${waitingFor}…`);
    return;
  }
  const start = Date.now();
  const tick = (): void =>
    status(waitingFor ? `${terminalText(waitingFor)}… ${Math.round((Date.now() - start) / 1000)} s` : '');
  tick();
  if (waitingFor) ticker = setInterval(tick, 1000);
}

/** Lines that may hold a learner's text. */
export const printLines = (lines: string[]): void => print(lines.map(terminalText).join('\n'));

/** `items` indented under their heading, or nothing if there are none. */
export const listed = (heading: string, items: string[]): string[] =>
  items.length > 0 ? [heading, ...items.map((item) => `  ${item}`)] : [];
