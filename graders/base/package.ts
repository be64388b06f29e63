import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

// Asking for the package by name finds its root from the sources and from `dist/` alike.
const require = createRequire(import.meta.url);
const root = dirname(require.resolve('toolgrade/package.json'));

export interface Manifest {
  version: string;
  files: string[];
  engines: { node: string };
}

export const manifest: Manifest = require('toolgrade/package.json');
export const packagePath = (...parts: string[]): string => join(root, ...parts);
