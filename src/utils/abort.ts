import { setMaxListeners } from 'node:events';

export function untilAborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal.aborted) resolve();
    else signal.addEventListener('abort', () => resolve(), { once: true });
  });
}

const ABORTED: unknown = AbortSignal.abort().reason;

/** Left to itself, each `abort` makes an error with a stack, which costs more than the request that it ends. */
class QuickController extends AbortController {
  override abort(reason = ABORTED): void {
    super.abort(reason);
  }
}

/** A controller that also aborts with its parents. Abort it when done: that detaches it from them. */
export function childController(...parents: readonly (AbortSignal | undefined)[]): AbortController {
  const child = new QuickController();
  setMaxListeners(0, child.signal);
  // AbortSignal.any() is not used: on Node 20 a long-lived parent keeps every child in memory.
  for (const parent of parents) {
    if (!parent) continue;
    const follow = (): void => child.abort(parent.reason);
    if (parent.aborted) follow();
    if (child.signal.aborted) break;
    parent.addEventListener('abort', follow);
    child.signal.addEventListener('abort', () => parent.removeEventListener('abort', follow));
  }
  return child;
}
