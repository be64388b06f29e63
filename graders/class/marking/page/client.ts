// The page's connection to its server. Changes are sent one after another, and count as saved only once it has answered.
import type { Address } from '../../pages/address.ts';
import type { FixChoice, MarkEdit, Marked, PageState, Preview, Saved, Work } from '../protocol.ts';

const POLL_MS = 1000;

/** What every view is drawn from: the scored class, this client, and the values in the URL, which `change` sets. */
export interface ViewProps {
  marked: Marked;
  client: Client;
  address: Address;
  change(changes: Address): void;
}

export class Client {
  state?: PageState;
  /** Whether the server no longer answers. */
  isGone = false;
  /** How many changes have been made and not yet answered. */
  unanswered = 0;
  /** What became of the last change. */
  status = '';
  /** Why changes were refused. They are shown until they are dismissed, since later changes may succeed meanwhile. */
  errors: string[] = [];
  /** The changes that can be undone, oldest first. Each `id` comes from the server, which does the undoing. */
  readonly undos: { id: number; label: string; onUndo?(): void }[] = [];
  onChange = (): void => {};
  /** Settles once the latest change has been answered. The next change waits for it. */
  #lastChange: Promise<unknown> = Promise.resolve();

  /** Keeps asking for the state. The server answers 204, with no state, if the page's revision is still the latest. */
  async poll(): Promise<void> {
    await this.#request<PageState | undefined>(`state?revision=${this.state?.revision}`).then(
      (state) => this.#show(state),
      () => this.onChange(),
    );
    setTimeout(() => this.poll(), POLL_MS);
  }

  /**
   * Changes rows of marks.csv. `label` describes the change. Like every change, this gives false if it is not saved.
   */
  edit(label: string, edits: MarkEdit[], onUndo?: () => void): Promise<boolean> {
    return this.#send('marks', { version: this.#version, edits }, label, onUndo);
  }

  /** Chooses which files are graded for the learner whose output folder is `folder`. */
  fix(label: string, folder: string, fix: FixChoice): Promise<boolean> {
    return this.#send('fix', { version: this.#version, folder, fix }, label);
  }

  async undo(): Promise<void> {
    await this.#lastChange;
    const last = this.undos.pop();
    if (!last) return;
    if (await this.#send('undo', { undo: last.id }, `undid "${last.label}"`)) last.onUndo?.();
    // An undo that the server refused is dropped, and one that never reached it can be tried again.
    else if (this.isGone) this.undos.push(last);
  }

  /** Restores the rows that an edit outside the page took out of marks.csv. */
  putBack = (undo: number): Promise<boolean> => this.#send('undo', { undo }, 'the marks were put back');
  retry = (): Promise<boolean> => this.#send('retry', {}, 'graded again');
  write = (): Promise<boolean> => this.#send('write', {}, 'the reports and sheets');
  preview = (edits: MarkEdit[]): Promise<Preview> => this.#request('preview', { version: this.#version, edits });
  workOf = (folder: string): Promise<Work> => this.#request(`work?${new URLSearchParams({ folder })}`);

  dismissErrors(): void {
    this.errors = [];
    this.onChange();
  }

  /** Identifies the work and the points that the page shows. The server refuses a change if they have since changed. */
  get #version(): string | undefined {
    return this.state?.marked?.version;
  }

  #show(state: PageState | undefined): void {
    // The answer to a poll may arrive after a newer state has.
    if (!state || (this.state && state.revision <= this.state.revision)) return;
    this.state = state;
    this.onChange();
  }

  #send(path: string, body: object, label: string, onUndo?: () => void): Promise<boolean> {
    this.unanswered++;
    this.onChange();
    const sent = this.#lastChange.then(async () => {
      try {
        const { state, undo } = await this.#request<Saved>(path, body);
        if (undo !== undefined) this.undos.push({ id: undo, label, onUndo });
        this.status = `Saved: ${label}.`;
        this.#show(state);
        return true;
      } catch (error) {
        this.status = '';
        this.errors.push(`Not saved: ${label}. ${(error as Error).message}`);
        return false;
      } finally {
        this.unanswered--;
        this.onChange();
      }
    });
    this.#lastChange = sent;
    return sent;
  }

  async #request<Reply>(path: string, body?: object): Promise<Reply> {
    const response = await fetch(path, body && { method: 'POST', body: JSON.stringify(body) }).catch(() => undefined);
    const wasGone = this.isGone;
    this.isGone = response === undefined;
    if (this.isGone !== wasGone) this.onChange();
    if (!response) throw new Error('The server did not answer.');
    if (!response.ok) throw new Error(await response.text());
    return response.status === 204 ? (undefined as Reply) : response.json();
  }
}
