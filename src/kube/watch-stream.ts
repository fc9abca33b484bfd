import type { KubeObject } from '../utils/kube-object.js';
import type { WatchEvent } from './api.js';
import { ApiError, readFailure, UnreadableWatchError } from './api-error.js';

// etcd stores no object over 1.5 MiB unless told to.
const MAX_EVENT_BYTES = 16 * 2 ** 20;
const NEWLINE = 0x0a;
const TYPES: readonly unknown[] = ['ADDED', 'MODIFIED', 'DELETED', 'BOOKMARK'];

interface RawEvent {
  readonly type?: unknown;
  readonly object?: { readonly metadata?: { readonly resourceVersion?: unknown } | null } | null;
}

function parseEvent<T extends KubeObject>(line: string): WatchEvent<T> {
  let event: RawEvent | null;
  try {
    event = JSON.parse(line) as RawEvent | null;
  } catch {
    // The parser's own message quotes the text, which may be part of a Secret.
    throw new UnreadableWatchError('the watch sent a line that is not JSON');
  }
  if (event?.type === 'ERROR') {
    const failure = readFailure(event.object);
    throw new ApiError(failure.code ?? 500, failure);
  }
  if (!TYPES.includes(event?.type) || typeof event?.object?.metadata?.resourceVersion !== 'string') {
    throw new UnreadableWatchError('the watch sent a line that is not an event');
  }
  return event as WatchEvent<T>;
}

/** Turns the chunks of a watch into events. An unfinished last line is never delivered. */
export function watchDecoder<T extends KubeObject>(onEvent: (event: WatchEvent<T>) => void): (chunk: Buffer) => void {
  let pending: Buffer[] = [];
  let size = 0;
  const keep = (piece: Buffer): void => {
    size += piece.length;
    if (size > MAX_EVENT_BYTES) throw new UnreadableWatchError('the watch sent an event larger than 16 MiB');
    pending.push(piece);
  };
  return (chunk) => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      keep(chunk.subarray(start, end));
      const line = Buffer.concat(pending, size).toString();
      [pending, size, start] = [[], 0, end + 1];
      if (line.trim()) onEvent(parseEvent(line));
    }
    if (start < chunk.length) keep(chunk.subarray(start));
  };
}
