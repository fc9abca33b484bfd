import { hash } from 'node:crypto';

// A question: its tag, a nonce, a digest of the boot that it is about, and padding.
// An answer, which is always a yes: its tag, the nonce, and a signature over the question.

const QUESTION_TAG = Buffer.from('RKQ1');
const ANSWER_TAG = Buffer.from('RKA1');
const NONCE = [4, 20] as const;
const BOOT = [20, 52] as const;
const ANSWER_BYTES = 84;
/** No shorter than the answer, so that a witness is of no use for flooding others. */
const QUESTION_BYTES = ANSWER_BYTES;

function is(message: Buffer, tag: Buffer, length: number): boolean {
  return message.length === length && tag.compare(message, 0, tag.length) === 0;
}

export function bootDigest(boot: string): string {
  return hash('sha256', boot);
}

export function nonceOf(message: Buffer): string {
  return message.toString('hex', ...NONCE);
}

export function question(digest: string, secret: string): Buffer {
  const nonce = hash('sha256', secret, 'buffer').subarray(0, NONCE[1] - NONCE[0]);
  return Buffer.concat([QUESTION_TAG, nonce, Buffer.from(digest, 'hex')], QUESTION_BYTES);
}

/** The digest of the boot. Undefined for anything but a question. */
export function readQuestion(message: Buffer): string | undefined {
  return is(message, QUESTION_TAG, QUESTION_BYTES) ? message.toString('hex', ...BOOT) : undefined;
}

export function answer(asked: Buffer, signature: Buffer): Buffer {
  return Buffer.concat([ANSWER_TAG, asked.subarray(...NONCE), signature]);
}

/** The signature. Undefined for anything but an answer. */
export function readAnswer(message: Buffer): Buffer | undefined {
  return is(message, ANSWER_TAG, ANSWER_BYTES) ? message.subarray(NONCE[1]) : undefined;
}
