import { createHash } from 'node:crypto';
import { mkdir, open, readFile, rename, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { codeOf, messageOf } from '../../utils/errors.js';
import { fieldsOf } from '../../utils/merge-patch.js';
import type { Store } from '../ports.js';

const VERSION = 1;
const MAX_BYTES = 64 * 2 ** 20;

export function checksum(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex');
}

/** The checksum stands in for a schema: what matches it was written by this version of the format. */
function unwrap(text: string): unknown {
  const { version, sha256, data } = fieldsOf(JSON.parse(text));
  if (version !== VERSION) throw new Error('its version is unknown');
  if (data === undefined || sha256 !== checksum(data)) throw new Error('its checksum is wrong');
  return data;
}

async function flush(path: string, text?: string): Promise<void> {
  const file = await open(path, text === undefined ? 'r' : 'w', 0o600);
  try {
    if (text !== undefined) await file.writeFile(text);
    await file.sync();
  } finally {
    await file.close();
  }
}

export function stateFile<T>(path: string): Store<T> {
  return {
    async load() {
      try {
        const stats = await stat(path);
        if (!stats.isFile() || stats.size > MAX_BYTES) throw new Error('it is not a file of at most 64 MiB');
        return unwrap(await readFile(path, 'utf8')) as T;
      } catch (cause) {
        if (codeOf(cause) === 'ENOENT') return undefined;
        throw new Error(`the state file ${path} is damaged: ${messageOf(cause)}`, { cause });
      }
    },
    async save(data) {
      try {
        await mkdir(dirname(path), { recursive: true, mode: 0o700 });
        await flush(`${path}.new`, `${JSON.stringify({ version: VERSION, sha256: checksum(data), data })}\n`);
        await rename(`${path}.new`, path);
        await flush(dirname(path));
      } catch (cause) {
        throw new Error(`cannot write to --state-dir: ${messageOf(cause)}`, { cause });
      }
    },
  };
}
