import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { create } from 'tar';
import { MachineError } from '../base/errors.ts';
import { manifest, packagePath } from '../base/package.ts';
import { scratchFolder } from '../base/scratch.ts';
import { jsonFile, writeFiles } from '../base/write.ts';

/** This very grader as a package, since it is on no registry. It is already built, so it needs no scripts. */
export function packGrader(): Promise<Buffer> {
  if (!existsSync(packagePath('dist'))) throw new MachineError('The grader is not built. Run: npm run build');
  const cwd = scratchFolder('pack');
  for (const path of manifest.files) cpSync(packagePath(path), join(cwd, 'package', path), { recursive: true });
  writeFiles(cwd, {
    'package/package.json': jsonFile({ ...manifest, scripts: undefined, devDependencies: undefined }),
  });
  return create({ cwd, gzip: true, portable: true, noMtime: true }, ['package']).concat();
}
