// Keeps a page's filters and its reader's place in the address, so that they survive a visit to a learner's report.
import { useLayoutEffect, useState } from 'preact/hooks';

/** The values after the `#` of the URL. `list` and `at` name the list and the learner whose link was last followed. */
export type Address = Record<string, string | undefined>;

const REPORT_LINK = 'a[data-folder]';

const currentAddress = (): Address => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export const hashOfAddress = (address: Address): string =>
  `#${new URLSearchParams(Object.entries(address).flatMap(([name, value]) => (value ? [[name, value]] : [])))}`;

/** Returns the address, and a function that changes some of its values without adding to the browser's history. */
export function useAddress(): [Address, (changes: Address) => void] {
  // The first drawing has no filters, since it must match the markup in the file.
  const [address, setAddress] = useState<Address>({});
  function change(changes: Address): void {
    history.replaceState(null, '', hashOfAddress({ ...currentAddress(), ...changes }));
    setAddress(currentAddress());
  }
  useLayoutEffect(() => {
    const read = (): void => setAddress(currentAddress());
    read();
    for (const type of ['hashchange', 'pageshow']) addEventListener(type, read);
    for (const type of ['click', 'auxclick']) addEventListener(type, prepareReportLink);
  }, []);
  useLayoutEffect(() => {
    if (!address.at) return;
    focusReportLink(address);
    change({ at: undefined, list: undefined });
  }, [address]);
  return [address, change];
}

/**
 * Passes the list that a link is in to the report, which then links to the previous and next learner. It also notes the
 * link for the browser's Back button.
 */
function prepareReportLink(event: Event): void {
  const link = (event.target as Element).closest<HTMLAnchorElement>(REPORT_LINK);
  const list = link?.closest<HTMLElement>('[data-list]');
  if (!link || !list) return;
  const folders = new Set([...list.querySelectorAll<HTMLElement>(REPORT_LINK)].map(({ dataset }) => dataset.folder));
  const place = hashOfAddress({ ...currentAddress(), list: list.dataset.list, at: link.dataset.folder });
  link.search = `${new URLSearchParams({ list: [...folders].join('/'), filters: place.slice(1) })}`;
  const { type, ctrlKey, metaKey, shiftKey } = event as MouseEvent;
  if (type === 'click' && !(ctrlKey || metaKey || shiftKey)) history.replaceState(null, '', place);
}

function focusReportLink({ list = 'table', at }: Address): void {
  const links = document.querySelectorAll<HTMLElement>(`[data-list="${CSS.escape(list)}"] ${REPORT_LINK}`);
  const link = [...links].find(({ dataset }) => dataset.folder?.normalize() === at?.normalize());
  link?.closest('details')?.setAttribute('open', '');
  link?.scrollIntoView({ block: 'center' });
  link?.focus();
}
