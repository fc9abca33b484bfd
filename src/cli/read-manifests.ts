import { createReadStream } from 'node:fs';
import { decodeText } from '../utils/decode-text.js';
import { codeOf, messageOf } from '../utils/errors.js';
import { type Manifest, ManifestError, parseManifests } from '../utils/manifests.js';
import { readBounded } from '../utils/read-bounded.js';

const MAX_FILE_BYTES = 8 * 2 ** 20;

const FILE_PROBLEMS: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder; name the files in it',
  EACCES: 'you may not read it',
};

export function shownName(path: string): string {
  return path === '-' ? '<stdin>' : path;
}

/** A file's text, or standard input for `-`. Throws only `ManifestError`. */
export async function readText(path: string): Promise<string> {
  try {
    return decodeText(await readBounded(path === '-' ? process.stdin : createReadStream(path), MAX_FILE_BYTES));
  } catch (error) {
    throw new ManifestError(shownName(path), undefined, FILE_PROBLEMS[codeOf(error) ?? ''] ?? messageOf(error));
  }
}

/** The objects in a YAML or JSON file, or on standard input for `-`. Throws only `ManifestError`. */
export async function readManifests(path: string): Promise<Manifest[]> {
  return parseManifests(await readText(path), shownName(path));
}
