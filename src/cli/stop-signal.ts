import { childController } from '../utils/abort.js';

/** Aborts on SIGTERM or SIGINT. A second one ends the process at once, if it `mayBeCutShort`. */
export function stopSignal(mayBeCutShort = true): AbortSignal {
  const stop = childController();
  for (const name of ['SIGTERM', 'SIGINT'] as const) {
    process.on(name, () => {
      if (stop.signal.aborted && mayBeCutShort) process.exit(1);
      stop.abort(new Error(`stopping on ${name}`));
    });
  }
  return stop.signal;
}
