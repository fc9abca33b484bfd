/** A fault in what the user gave us. The command line prints its message as one line, with no stack trace. */
export class UserError extends Error {}

// These look at shape, not class: errors from Node's core fail `instanceof Error` inside a VM context.

export function messageOf(error: unknown): string {
  if (typeof error !== 'object' || error === null || !('message' in error)) return String(error);
  // A refused connection to a name with several addresses has a code and an empty message.
  return String(error.message) || (codeOf(error) ?? 'unknown error');
}

/** The system's code of an error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  if (typeof error !== 'object' || error === null || !('code' in error)) return undefined;
  return typeof error.code === 'string' ? error.code : undefined;
}
