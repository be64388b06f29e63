import { readdirSync, readFileSync } from 'node:fs';

/** The live processes whose environment names `folder`: a submission's HOME lies inside the grader's TMPDIR. */
export function processesIn(folder) {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .filter((pid) => {
      try {
        return readFileSync(`/proc/${pid}/environ`, 'utf8').includes(`HOME=${folder}`);
      } catch {
        return false;
      }
    });
}
