// The submission's children have no pipe to the grader. They report through files in the workspace instead.
import { closeSync, mkdirSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { asObject, type JsonObject, parseJson } from '../base/json.ts';
import { KB } from '../base/limits.ts';

const MAX_READS_PER_CALL = 16;

export class ChildEvents {
  readonly eventsFile: string;
  /** A process adds an empty file here for each port that it listens on. */
  readonly portsFolder: string;
  /** The file is opened before the program starts, since the program could swap it for a link. */
  readonly #descriptor: number;
  readonly #buffer = Buffer.allocUnsafe(64 * KB);
  readonly #decoder = new StringDecoder();
  #unparsedText = '';

  /** `grant` makes a path writable for a program that runs as another user. */
  constructor(root: string, grant?: (path: string) => void) {
    const folder = join(root, '.toolgrade');
    this.eventsFile = join(folder, 'events');
    this.portsFolder = join(folder, 'ports');
    mkdirSync(this.portsFolder, { recursive: true });
    this.#descriptor = openSync(this.eventsFile, 'w+');
    for (const path of [this.eventsFile, this.portsFolder, folder]) grant?.(path);
  }

  /** The events that have been added since the last call, up to a few thousand at a time. */
  read(): JsonObject[] {
    for (let reads = 0; reads < MAX_READS_PER_CALL; reads++) {
      const length = readSync(this.#descriptor, this.#buffer);
      if (length === 0) break;
      this.#unparsedText += this.#decoder.write(this.#buffer.subarray(0, length));
    }
    const lines = this.#unparsedText.split('\n');
    this.#unparsedText = lines.pop() ?? '';
    return lines.map((line) => asObject(parseJson(line)));
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}
