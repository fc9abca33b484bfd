import { gunzipSync } from 'node:zlib';

export const MAX_CONTENT_BYTES = 64 * 2 ** 20;

function percentDecoded(text: string): Buffer {
  if (/%(?![0-9a-f]{2})/i.test(text)) throw new Error('it has a % that two hexadecimal digits do not follow');
  const bytes = Buffer.from(text).toString('latin1');
  const decoded = bytes.replace(/%([0-9a-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
  return Buffer.from(decoded, 'latin1');
}

function base64Decoded(bytes: Buffer): Buffer {
  const text = bytes.toString('latin1').replace(/\s/g, '');
  // Node would skip what it cannot read, and two different files could then look the same.
  if (!/^[A-Za-z0-9+/]*={0,2}$/.test(text) || text.replace(/={1,2}$/, '').length % 4 === 1) {
    throw new Error('it is not valid base64');
  }
  return Buffer.from(text, 'base64');
}

/** The bytes of a `data:` URL. Throws if it is malformed, or unpacks to more than `maxBytes`. */
export function decodeDataUrl(url: string, gzip: boolean, maxBytes = MAX_CONTENT_BYTES): Buffer {
  const comma = url.indexOf(',');
  if (comma < 0) throw new Error('a data URL needs a comma before its content');
  const data = percentDecoded(url.slice(comma + 1));
  const bytes = /;base64$/i.test(url.slice(0, comma)) ? base64Decoded(data) : data;
  try {
    return gzip ? gunzipSync(bytes, { maxOutputLength: Math.max(1, maxBytes) }) : bytes;
  } catch (cause) {
    throw new Error('it is not gzip data, or the files unpack to more than 64 MiB in all', { cause });
  }
}
