// The last step of `npm run build`: bundles the compiled command line, and puts the launcher that runs it beside it.
const { copyFileSync, writeFileSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { bundleCli } = require('../graders/cli/bundle-cli.cjs');
const { bin } = require('../package.json');

const launcher = join(__dirname, '..', bin.toolgrade);
bundleCli(join(dirname(launcher), 'main.js')).then(({ code }) => {
  writeFileSync(join(dirname(launcher), 'bundle.cjs'), code);
  copyFileSync(require.resolve('../graders/cli/start.cjs'), launcher);
});
