/** What firmware reports when nobody has set a UUID. The last is shared by many boards of several makers. */
const PLACEHOLDERS = ['0'.repeat(32), 'f'.repeat(32), '03000200040005000006000700080009'];

const reversed = (hex: string): string => (hex.match(/../g) ?? []).reverse().join('');
const withFieldsTurned = (hex: string): string =>
  reversed(hex.slice(0, 8)) + reversed(hex.slice(8, 12)) + reversed(hex.slice(12, 16)) + hex.slice(16);

/** As 32 hexadecimal digits in lower case. Undefined for what is no UUID. */
export function plainUuid(uuid: string | undefined): string | undefined {
  const hex = uuid?.replace(/[-{}\s]/g, '').toLowerCase() ?? '';
  return /^[\da-f]{32}$/.test(hex) ? hex : undefined;
}

/**
 * The plain forms in which others may report this machine's UUID, and none for a placeholder. Firmware disagrees on the
 * byte order of the first three fields, and IPMI may reverse all sixteen bytes.
 */
export function spellingsOf(uuid: string | undefined): string[] {
  const hex = plainUuid(uuid);
  if (hex === undefined) return [];
  const forms = new Set([hex]);
  // The loop also visits what it adds, so every spelling leads to the same set.
  for (const form of forms) forms.add(reversed(form)).add(withFieldsTurned(form));
  return PLACEHOLDERS.some((placeholder) => forms.has(placeholder)) ? [] : [...forms];
}
