import { expect, it } from '@jest/globals';
import { retryPolicyOf } from '../../api/fencing-spec.js';
import { powerOnPorts } from './power-on.js';

it.each([
  { timeout: '20s', want: 20_000 },
  { timeout: '0s', want: 60_000 },
  { timeout: '24h', want: 600_000 },
])('ends a hung power-on after $want ms with timeout $timeout, and not with the fence', ({ timeout, want }) => {
  const policy = retryPolicyOf({ timeout });
  const callPorts = { timeoutMs: policy.timeoutMs, signal: AbortSignal.abort() };
  const term = new AbortController();

  const { timeoutMs, signal } = powerOnPorts({ callPorts, services: { term }, moment: { policy } });

  expect([timeoutMs, signal.aborted]).toEqual([want, false]);
});
