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

/** The objects in a YAML or JSON file, or on standard input for `-`. Throws only `ManifestError`. */
export async function readManifests(path: string): Promise<Manifest[]> {
  const file = shownName(path);
  let text;
  try {
    text = decodeText(await readBounded(path === '-' ? process.stdin : createReadStream(path), MAX_FILE_BYTES));
  } catch (error) {
    throw new ManifestError(file, undefined, FILE_PROBLEMS[codeOf(error) ?? ''] ?? messageOf(error));
  }
  return parseManifests(text, file);
}
