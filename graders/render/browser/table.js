// Runs in the browser, where it sorts, searches and filters the class page's table. The filters and the sort order are
// kept in the URL, so that they survive a visit to a learner's report.
const FILTERS = ['search', 'section', 'status', 'mistake'];
const queryAll = (selector) => [...document.querySelectorAll(selector)];
const queryOne = (selector) => queryAll(selector)[0];
const filterInput = (name) => queryAll(`#filters [name=${name}]`)[0];
const filterValue = (name) => filterInput(name)?.value ?? '';
/** Without accents or capitals, so that a name can be typed on any keyboard. */
const withoutAccents = (text) => text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
const tableBody = queryOne('#table tbody');
const sortButtons = queryAll('[data-sort]');
const mistakeButtons = queryAll('button[data-mistake]');
const tableRows = queryAll('#table tbody tr').map((element) => ({
  element,
  text: withoutAccents([...element.cells].map((cell) => cell.textContent).join(' ') + element.dataset.ids),
}));
const collator = new Intl.Collator(undefined, { numeric: true });
/** A column's name, with a minus before it for descending order. Empty for the order of the ids. */
let order = '';
function applyFilters() {
  const words = withoutAccents(filterValue('search')).split(/\s+/);
  const [section, status, mistake] = [filterValue('section'), filterValue('status'), filterValue('mistake')];
  const listHas = (list = '', wanted) => !wanted || list.split(' ').includes(wanted);
  let shown = 0;
  for (const { element, text } of tableRows) {
    const { dataset } = element;
    const fits =
      words.every((word) => text.includes(word)) &&
      (!section || dataset.section === section) &&
      listHas(dataset.status, status) &&
      listHas(dataset.mistake, mistake);
    element.hidden = !fits;
    if (fits) shown++;
  }
  queryOne('#count').textContent = `${shown} of ${tableRows.length}`;
  queryOne('#nobody').hidden = shown > 0;
  for (const hint of queryAll('[data-hint]')) hint.hidden = hint.dataset.hint !== mistake;
  for (const button of mistakeButtons) button.setAttribute('aria-pressed', String(button.dataset.mistake === mistake));
}
function sortTableRows() {
  const sign = order.startsWith('-') ? -1 : 1;
  const column = sortButtons.findIndex(({ dataset }) => dataset.sort === order.replace('-', ''));
  const keyed = tableRows.map(({ element }) => ({ element, key: element.cells[column]?.dataset.key ?? '' }));
  const areNumbers = keyed.every(({ key }) => !Number.isNaN(Number(key)));
  const compare = (a, b) => (areNumbers ? Number(a) - Number(b) : collator.compare(a, b));
  keyed.sort((a, b) => (a.key && b.key ? sign * compare(a.key, b.key) : Number(!a.key) - Number(!b.key)));
  tableBody.replaceChildren(...keyed.map(({ element }) => element));
  for (const [index, { parentElement: head }] of sortButtons.entries()) {
    if (index === column) head?.setAttribute('aria-sort', sign < 0 ? 'descending' : 'ascending');
    else head?.removeAttribute('aria-sort');
  }
}
function saveToUrl() {
  const choices = [...FILTERS.map((name) => [name, filterValue(name)]), ['order', order]].filter(([, value]) => value);
  history.replaceState(null, '', `#${new URLSearchParams(choices)}`);
}
function setFilters(choiceFor) {
  for (const name of FILTERS) {
    const control = filterInput(name);
    if (control) control.value = choiceFor(name);
  }
  applyFilters();
}
function restoreFromUrl() {
  const choices = new URLSearchParams(location.hash.slice(1));
  setFilters((name) => choices.get(name) ?? '');
  if (order === (choices.get('order') ?? '')) return;
  order = choices.get('order') ?? '';
  sortTableRows();
}
queryOne('#filters').addEventListener('submit', (event) => event.preventDefault());
queryOne('#filters').addEventListener('input', () => {
  applyFilters();
  saveToUrl();
});
queryOne('#clear').addEventListener('click', () => {
  setFilters(() => '');
  saveToUrl();
});
for (const button of sortButtons) {
  button.addEventListener('click', () => {
    const name = button.dataset.sort ?? '';
    order = order === name ? `-${name}` : name;
    sortTableRows();
    saveToUrl();
  });
}
for (const button of mistakeButtons) {
  button.addEventListener('click', () => {
    const { mistake = '' } = button.dataset;
    const isChosen = filterValue('mistake') === mistake;
    setFilters((name) => (name === 'mistake' && !isChosen ? mistake : ''));
    saveToUrl();
    if (!isChosen) queryOne('#learners').focus();
  });
}
queryOne('.skip').addEventListener('click', (event) => {
  event.preventDefault();
  queryOne('#learners').focus();
});
document.addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  filterInput('search')?.focus();
});
// A browser restores the fields of a page that it goes back to, and does so just before this event.
addEventListener('pageshow', restoreFromUrl);
addEventListener('hashchange', restoreFromUrl);
