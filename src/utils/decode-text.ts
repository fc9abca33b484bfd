/** Text as editors and shells save it: UTF-8 or UTF-16, with or without a byte order mark. Throws on anything else. */
export function decodeText(bytes: Uint8Array): string {
  const [first, second] = bytes;
  let encoding = 'utf-8';
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) encoding = 'utf-16le';
  else if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) encoding = 'utf-16be';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new Error('it is not UTF-8 or UTF-16 text; save it as UTF-8', { cause });
  }
}
