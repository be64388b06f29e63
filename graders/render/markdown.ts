// The pieces that Markdown reports are made of. Callers escape what they put in.
type Block = string | false | null | undefined;

export const blocks = (...parts: Block[]): string => parts.filter(Boolean).join('\n\n');

/** A header that ends with a colon is a column of numbers, and is aligned right. */
export function table(headers: string[], rows: (string | number)[][]): string {
  const rule = headers.map((header) => (header.endsWith(':') ? '--:' : '---'));
  const lines = [headers.map((header) => header.replace(/:$/, '')), rule, ...rows];
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

export const list = (items: string[]): string => items.map((item) => `- ${item}`).join('\n');

export const folded = (summary: string, body: string): string =>
  blocks(`<details>\n<summary>${summary}</summary>`, body, '</details>');

/** `value` as a bar, where `most` fills `width` characters. */
export const bar = (value: number, most: number, width = 30): string =>
  '█'.repeat(value > 0 ? Math.max(1, Math.round((width * value) / most)) : 0);
