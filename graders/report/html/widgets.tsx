// The small components that every page uses.
import type { ComponentChildren, VNode } from 'preact';

/** A coloured label with the status as text, so that colour is not the only cue. */
export const Badge = ({ status }: { status: string }): VNode => <span class={`pill ${status}`}>{status}</span>;

/** `part` of `whole`, as a CSS length. */
export const cssPercent = (part: number, whole: number): string =>
  `${Number(Math.min(100, Math.max(0, (100 * part) / (whole || 1))).toFixed(1))}%`;

export const Meter = ({ part, whole }: { part: number; whole: number }): VNode => (
  <span class="meter" aria-hidden="true">
    <span style={{ width: cssPercent(part, whole) }} />
  </span>
);

/** Lets a table scroll sideways on a narrow screen, also by keyboard. */
export const Scrolls = ({ label, children }: { label: string; children: ComponentChildren }): VNode => (
  <section class="scrolls" aria-label={label} tabindex={0}>
    {children}
  </section>
);

interface TableProps {
  /** Names the table for a screen reader. */
  label: string;
  class?: string;
  headers: ComponentChildren[];
  /** The columns that hold numbers, whose headers are aligned right. */
  numbers?: number[];
  /** The rows. */
  children: ComponentChildren;
}

export const Table = ({ label, headers, numbers = [], children, ...table }: TableProps): VNode => (
  <Scrolls label={label}>
    <table {...table}>
      <thead>
        <tr>
          {headers.map((header, column) => (
            <th scope="col" class={numbers.includes(column) ? 'number' : undefined}>
              {header}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  </Scrolls>
);

export const Listing = ({ title, text }: { title: string; text: string }): VNode => (
  <details>
    <summary>{title}</summary>
    <pre>{text}</pre>
  </details>
);

export const TextList = ({ items, kind }: { items: string[]; kind?: string }): VNode | null =>
  items.length === 0 ? null : (
    <ul class={kind}>
      {items.map((item) => (
        <li>{item}</li>
      ))}
    </ul>
  );
