import { parentPort } from 'node:worker_threads';
import { type Outcome, simulate } from '../../test/rigs/simulation/simulate.js';
import { Trace } from '../../test/rigs/simulation/trace.js';

export interface Job {
  readonly seed: number;
  readonly withTrace?: boolean;
}

export interface Report extends Outcome {
  readonly trace?: readonly string[];
}

parentPort?.on('message', ({ seed, withTrace }: Job) => {
  // Stacks are costly, and only a trace shows one.
  Error.stackTraceLimit = withTrace ? 10 : 0;
  const trace = withTrace ? new Trace() : undefined;
  void simulate(seed, trace).then((outcome) =>
    parentPort?.postMessage({ ...outcome, trace: trace?.lines } satisfies Report),
  );
});
