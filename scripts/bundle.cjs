// The last step of `npm run build`: bundles the compiled command line into the package's executable.
const { chmodSync, writeFileSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { bundleCli } = require('../graders/cli/bundle-cli.cjs');
const { bin } = require('../package.json');

const executable = join(__dirname, '..', bin.toolgrade);
bundleCli(join(dirname(executable), 'main.js')).then(({ code }) => {
  writeFileSync(executable, code);
  chmodSync(executable, 0o755);
});
