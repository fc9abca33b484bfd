import { createReadStream } from 'node:fs';
import { decodeText } from '../utils/decode-text.js';
import { codeOf, messageOf } from '../utils/errors.js';
import { type Manifest, ManifestError, parseManifests } from '../utils/manifests.js';

const MAX_FILE_MIB = 8;

const FILE_PROBLEMS: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder; name the files in it',
  EACCES: 'you may not read it',
};

async function readBounded(source: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of source) {
    size += chunk.length;
    if (size > MAX_FILE_MIB * 2 ** 20) throw new Error(`it is larger than ${MAX_FILE_MIB} MiB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function shownName(path: string): string {
  return path === '-' ? '<stdin>' : path;
}

/** The objects in a YAML or JSON file, or on standard input for `-`. Throws only `ManifestError`. */
export async function readManifests(path: string): Promise<Manifest[]> {
  const file = shownName(path);
  let text;
  try {
    text = decodeText(await readBounded(path === '-' ? process.stdin : createReadStream(path)));
  } catch (error) {
    throw new ManifestError(file, undefined, FILE_PROBLEMS[codeOf(error) ?? ''] ?? messageOf(error));
  }
  return parseManifests(text, file);
}
