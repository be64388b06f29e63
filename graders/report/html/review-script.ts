// Runs in a learner's report. When the class page opens the report, it passes its filtered list in the address, and
// this adds links to the next and previous learner, and back. Opened in any other way, the report shows none of this.

interface ReviewNavigation {
  /** The names of the learners' folders, in the table's order. */
  folders: string[];
  /** The class page's filters, and the list that the reader came from. */
  filters: string;
}

function showNavigation({ folders, filters }: ReviewNavigation): void {
  const ownFolder = decodeURIComponent(location.pathname.split('/').at(-2) ?? '').normalize();
  const index = folders.findIndex((folder) => folder.normalize() === ownFolder);
  const query = new URLSearchParams({ list: folders.join('/'), filters });
  const reportOf = (folder: string | undefined): string | undefined =>
    folder && `../${encodeURIComponent(folder)}/report.html?${query}`;
  const back = new URLSearchParams(filters);
  back.set('at', ownFolder);
  const links: [label: string, key: string, href: string | undefined][] = [
    ['Back to the class', 'b', `../../class.html#${back}`],
    ['Previous', 'p', reportOf(folders[index - 1])],
    ['Next', 'n', reportOf(folders[index + 1])],
  ];

  const bar = document.createElement('nav');
  bar.className = 'review';
  bar.ariaLabel = 'The class';
  for (const [label, key, href] of links) {
    const link = Object.assign(document.createElement('a'), {
      textContent: `${label} (${key})`,
      ...(href && { href }),
    });
    bar.append(link);
    addEventListener('keydown', (event) => {
      if (href && event.key === key && !(event.ctrlKey || event.metaKey || event.altKey)) link.click();
    });
  }
  const name = document.querySelector('h1')?.textContent;
  bar.append(
    Object.assign(document.createElement('span'), { textContent: `${index + 1} of ${folders.length}: ${name}` }),
  );
  document.body.prepend(bar);

  // If the class page was filtered by a mistake, the report opens at the failure that has it.
  const failure = [...document.querySelectorAll('article')].find(
    ({ dataset }) => dataset.mistake === back.get('mistake'),
  );
  if (!location.hash) failure?.scrollIntoView();
}

const queryParameters = new URLSearchParams(location.search);
const learnerFolders = queryParameters.get('list')?.split('/');
// The list moves out of the address, so that a printed or copied address names no other learner.
if (learnerFolders)
  history.replaceState(
    { folders: learnerFolders, filters: queryParameters.get('filters') ?? '' },
    '',
    location.pathname + location.hash,
  );
if (history.state?.folders) showNavigation(history.state);
