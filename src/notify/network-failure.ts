import { codeOf } from '../utils/errors.js';
import { isCertificateCode } from '../utils/http-client.js';
import type { Failure } from './attempt.js';

/** Only the error's code is used: its message names the host, which is part of the secret URL. */
export function networkFailure(error: unknown): Failure {
  const code = codeOf(error) ?? 'no error code';
  if (!isCertificateCode(code)) return { problem: `the connection failed (${code})`, retry: true };
  const problem = `the receiver's certificate is not trusted (${code}); for a private CA, add ca.crt to the Secret`;
  return { problem, retry: false };
}
