// Writes to the terminal. `terminalText` escapes control characters, and `print` leaves that to its caller.
import { terminalText } from '../report/escape.ts';

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function warn(text: string): void {
  process.stderr.write(`${text.split('\n').map(terminalText).join('\n')}\n`);
}

/** Overwrites the current line of stderr. Call it only when stderr is a terminal. */
export function showStatusLine(text: string): void {
  process.stderr.write(`\r\x1b[K${text.slice(0, (process.stderr.columns || 80) - 1)}`);
}

let ticker: NodeJS.Timeout | undefined;

/** Shows a waiting message, with the elapsed seconds if stderr is a terminal. With no argument, it clears it. */
export function showWaiting(waitingFor?: string): void {
  clearInterval(ticker);
  if (!process.stderr.isTTY) {
    if (waitingFor) warn(`${waitingFor}…`);
    return;
  }
  const start = Date.now();
  const tick = (): void =>
    showStatusLine(waitingFor ? `${terminalText(waitingFor)}… ${Math.round((Date.now() - start) / 1000)} s` : '');
  tick();
  if (waitingFor) ticker = setInterval(tick, 1000);
}

/** Prints lines with control characters escaped, because they may contain text that a learner wrote. */
export const printLines = (lines: string[]): void => print(lines.map(terminalText).join('\n'));

/** `items` indented under their heading, or nothing if there are none. */
export const headedList = (heading: string, items: string[]): string[] =>
  items.length > 0 ? [heading, ...items.map((item) => `  ${item}`)] : [];
