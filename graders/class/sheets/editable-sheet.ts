// An overrides file that both toolgrade and a person edit: marks.csv or reflections.csv. Writing it back keeps the
// person's separator, title rows and columns.
import { stringify } from 'csv-stringify/sync';
import { fieldsOfHeader, readOverridesSheet } from './overrides.ts';
import type { Sheet } from './sheet.ts';

/** A row's cells, by field. A column that toolgrade does not know is named by its position, as in `#7`. */
export type Cells = Record<string, string | undefined>;

export class EditableSheet {
  readonly rows: { line: number; cells: Cells }[];
  readonly #sheet: Omit<Sheet, 'path'>;
  readonly #fields: string[];

  /** If the file does not exist yet, it has no `bytes`, and gets `newHeader`. */
  constructor(path: string, bytes: Buffer | undefined, newHeader: string[]) {
    this.#sheet = bytes ? readOverridesSheet(path, bytes) : { delimiter: ',', header: newHeader, rows: [] };
    this.#fields = fieldsOfHeader(this.#sheet.header).map((field, column) => field ?? `#${column}`);
    this.rows = this.#sheet.rows.map(({ line, cells }) => ({
      line,
      cells: Object.fromEntries(this.#fields.flatMap((field, at) => (cells[at] ? [[field, cells[at]]] : []))),
    }));
  }

  /** Returns the file's text with `rows` in place of its own. A field that it lacks gets a new column. */
  render(rows: Cells[]): string {
    const { header, delimiter, titleRows = [] } = this.#sheet;
    const added = [...new Set(rows.flatMap(Object.keys))].filter((field) => !this.#fields.includes(field));
    const table = [
      ...titleRows.map(({ cells }) => cells),
      // A field such as `answer2` gets the header "answer 2".
      [...header, ...added.map((field) => field.replace(/\d+$/, ' $&'))],
      ...rows.map((row) => [...this.#fields, ...added].map((field) => row[field] ?? '')),
    ];
    return stringify(table, { bom: true, delimiter });
  }
}
