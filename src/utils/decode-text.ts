import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** Text as editors and shells save it: UTF-8, or UTF-16 with its byte order mark. Throws on anything else. */
export function decodeText(bytes: Uint8Array): string {
  const text = legacyHookDecode(bytes);
  // The decoder never throws. It puts U+FFFD for bytes that it cannot read, and no text holds a NUL.
  if (text.includes('\0') || (text.includes('\ufffd') && !isUtf8(bytes))) {
    throw new Error('it is not UTF-8 text, or UTF-16 with a byte order mark; save it as UTF-8');
  }
  return text;
}
