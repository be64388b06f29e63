import { createHash } from 'node:crypto';

/** SHA-256 of the parts, each prefixed with its length so that no two lists collide. */
export function hashOf(parts: Iterable<string | Uint8Array>): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(`${Buffer.byteLength(part)}:`).update(part);
  return hash.digest('hex');
}
