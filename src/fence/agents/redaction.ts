import { printable } from '../../utils/text.js';

const MASK = '[redacted]';
const MAX_SHOWN = 600;
/** Python's warnings, with the line of source that follows each. */
const PYTHON_WARNING = /^\S+:\d+: \w*Warning: .*\n(?: {2}.*\n?)?/gm;

/** The part of base64 that depends on the secret alone, for each of the three places where it can begin. */
function base64Forms(secret: string): string[] {
  const bytes = Buffer.from(secret);
  return [0, 1, 2]
    .map((skip) => bytes.subarray(skip, skip + Math.floor((bytes.length - skip) / 3) * 3).toString('base64'))
    .filter((form) => form.length >= 4);
}

function escapeBytes(secret: string, escaped: RegExp, prefix: string): string {
  const hex = (char: string): string => prefix + char.charCodeAt(0).toString(16).padStart(2, '0');
  return Buffer.from(secret).toString('latin1').replace(escaped, hex);
}

/** The ways in which agents and their libraries write a value into a log. */
function formsOf(secret: string): string[] {
  const python = secret.replaceAll('\\', '\\\\').replaceAll('\t', '\\t');
  const json = JSON.stringify(secret).slice(1, -1);
  const url = escapeBytes(secret, /[^\w.~-]/g, '%').replace(/%../g, (code) => code.toUpperCase());
  const xml = secret.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return [
    ...[secret, secret.trim(), printable(secret)],
    ...[python, python.replaceAll("'", "\\'"), escapeBytes(python, /[\x80-\xff]/g, '\\x')],
    ...[json, json.replace(/[\u0080-\uffff]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`)],
    ...[url, url.replaceAll('%20', '+'), url.replaceAll('%2F', '/'), xml, xml.replaceAll('"', '&quot;')],
    ...[secret.replaceAll("'", `'"'"'`), secret.replaceAll("'", `'\\''`)],
    ...base64Forms(secret),
  ];
}

/** Masks every secret, also where two overlap, and in the usual encodings. */
export function redact(text: string, secrets: readonly string[]): string {
  const hidden = new Uint8Array(text.length);
  for (const form of new Set(secrets.flatMap(formsOf))) {
    if (form === '') continue;
    let maskedTo = 0;
    // Half steps find overlapping copies without taking quadratic time on a run of one letter.
    for (let at = text.indexOf(form); at >= 0; at = text.indexOf(form, at + Math.ceil(form.length / 2))) {
      hidden.fill(1, Math.max(at, maskedTo), (maskedTo = at + form.length));
    }
  }
  const pieces: string[] = [];
  for (let at = 0; at < text.length;) {
    const next = hidden.indexOf(hidden[at] ? 0 : 1, at);
    const end = next < 0 ? text.length : next;
    pieces.push(hidden[at] ? MASK : text.slice(at, end));
    at = end;
  }
  return pieces.join('');
}

/** The end of an agent's output as one short line that is safe to store and show. */
export function showOutput(output: string, secrets: readonly string[]): string {
  const lines = redact(output.replace(PYTHON_WARNING, ''), secrets).split('\n');
  const text = lines
    .map((line) => printable(line.replace(/^\d{4}-\d\d-\d\d [\d:,]+ /, '')))
    .filter(Boolean)
    .join(' | ');
  return text.length > MAX_SHOWN ? `…${text.slice(-MAX_SHOWN).replace(/^[\udc00-\udfff]/, '')}` : text;
}
