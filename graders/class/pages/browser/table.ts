// Runs in the browser: sorts, searches and filters the class page's table. The choices are kept in the address, so that
// they are still there after a visit to a report.
const FILTERS = ['search', 'section', 'status', 'mistake'];

const all = <Found extends HTMLElement>(selector: string): Found[] => [...document.querySelectorAll<Found>(selector)];
const one = <Found extends HTMLElement>(selector: string): Found => all<Found>(selector)[0] as Found;
const field = (name: string): HTMLInputElement | undefined => all<HTMLInputElement>(`#filters [name=${name}]`)[0];
const chosen = (name: string): string => field(name)?.value ?? '';

/** Without accents or capitals, so that a name can be typed on any keyboard. */
const plain = (text: string): string => text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();

const body = one('#table tbody');
const sorters = all<HTMLButtonElement>('[data-sort]');
const mistakeButtons = all<HTMLButtonElement>('button[data-mistake]');
const rows = all<HTMLTableRowElement>('#table tbody tr').map((element) => ({
  element,
  text: plain([...element.cells].map((cell) => cell.textContent).join(' ') + element.dataset.ids),
}));
const collator = new Intl.Collator(undefined, { numeric: true });

/** A column's name, with a minus before it for descending order. Empty for the order of the ids. */
let order = '';

function filter(): void {
  const words = plain(chosen('search')).split(/\s+/);
  const [section, status, mistake] = [chosen('section'), chosen('status'), chosen('mistake')];
  const holds = (list = '', wanted: string): boolean => !wanted || list.split(' ').includes(wanted);
  let shown = 0;
  for (const { element, text } of rows) {
    const { dataset } = element;
    const fits =
      words.every((word) => text.includes(word)) &&
      (!section || dataset.section === section) &&
      holds(dataset.status, status) &&
      holds(dataset.mistake, mistake);
    element.hidden = !fits;
    if (fits) shown++;
  }
  one('#count').textContent = `${shown} of ${rows.length}`;
  one('#nobody').hidden = shown > 0;
  for (const hint of all('[data-hint]')) hint.hidden = hint.dataset.hint !== mistake;
  for (const button of mistakeButtons) button.setAttribute('aria-pressed', String(button.dataset.mistake === mistake));
}

function sort(): void {
  const sign = order.startsWith('-') ? -1 : 1;
  const column = sorters.findIndex(({ dataset }) => dataset.sort === order.replace('-', ''));
  const keyed = rows.map(({ element }) => ({ element, key: element.cells[column]?.dataset.key ?? '' }));
  const areNumbers = keyed.every(({ key }) => !Number.isNaN(Number(key)));
  const compare = (a: string, b: string): number => (areNumbers ? Number(a) - Number(b) : collator.compare(a, b));
  keyed.sort((a, b) => (a.key && b.key ? sign * compare(a.key, b.key) : Number(!a.key) - Number(!b.key)));
  body.replaceChildren(...keyed.map(({ element }) => element));
  for (const [index, { parentElement: head }] of sorters.entries()) {
    if (index === column) head?.setAttribute('aria-sort', sign < 0 ? 'descending' : 'ascending');
    else head?.removeAttribute('aria-sort');
  }
}

function remember(): void {
  const choices = [...FILTERS.map((name) => [name, chosen(name)]), ['order', order]].filter(([, value]) => value);
  history.replaceState(null, '', `#${new URLSearchParams(choices)}`);
}

function choose(choiceFor: (name: string) => string): void {
  for (const name of FILTERS) {
    const control = field(name);
    if (control) control.value = choiceFor(name);
  }
  filter();
}

function recall(): void {
  const choices = new URLSearchParams(location.hash.slice(1));
  choose((name) => choices.get(name) ?? '');
  if (order === (choices.get('order') ?? '')) return;
  order = choices.get('order') ?? '';
  sort();
}

one('#filters').addEventListener('submit', (event) => event.preventDefault());
one('#filters').addEventListener('input', () => {
  filter();
  remember();
});
one('#clear').addEventListener('click', () => {
  choose(() => '');
  remember();
});
for (const button of sorters) {
  button.addEventListener('click', () => {
    const name = button.dataset.sort ?? '';
    order = order === name ? `-${name}` : name;
    sort();
    remember();
  });
}
for (const button of mistakeButtons) {
  button.addEventListener('click', () => {
    const { mistake = '' } = button.dataset;
    const isChosen = chosen('mistake') === mistake;
    choose((name) => (name === 'mistake' && !isChosen ? mistake : ''));
    remember();
    if (!isChosen) one('#learners').focus();
  });
}
one('.skip').addEventListener('click', (event) => {
  event.preventDefault();
  one('#learners').focus();
});
document.addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  field('search')?.focus();
});
// A browser restores the fields of a page that it goes back to, and does so just before this event.
addEventListener('pageshow', recall);
addEventListener('hashchange', recall);
