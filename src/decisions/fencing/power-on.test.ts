import { describe, expect, it } from '@jest/globals';
import { toTimestamp } from '../../utils/timestamp.js';
import { overrulesPowerOn } from './peers.js';
import { powerChecked } from './power-on.js';

const NOW = Date.UTC(2026, 0, 5);
const moment = { now: NOW, policy: { attempts: 2, intervalMs: 1000, timeoutMs: 20_000 } };

describe('a device that does not answer after an off, while its node lives', () => {
  const levels = [{ devices: [{ path: '' }] }, { devices: [{ path: 'feed-a' }, { path: 'feed-b' }] }];

  it.each([
    ['', 'Finished'],
    ['feed-a', 'PoweringOn'],
  ])('is taken to be on only if the node has no other supply: "%s"', (path, phase) => {
    const switched = [{ path, power: 'Unknown', restore: 'Owed', watchUntil: toTimestamp(NOW - 5000) }];
    const round = { beganAt: NOW, aliveAt: NOW, reports: [{ path, power: 'Unknown', error: 'timed out' }] };
    expect(powerChecked({ phase: 'PoweringOn', levels, switched }, round, moment).phase).toBe(phase);
  });
});

describe('a later fence that leaves the node off', () => {
  const later = { state: { phase: 'Finished', proof: 'Status', leaveOff: true, fencedAt: toTimestamp(NOW) } };

  it.each([
    ['FenceAgentFailed', true],
    ['NodeStillRunning', false],
  ])('cancels an owed power-on unless that is for another machine: %s', (reason, cancels) => {
    const state = { phase: 'PoweringOn', startedAt: toTimestamp(NOW - 60_000), failure: { reason } };
    expect(overrulesPowerOn(later, state, NOW - 60_000)).toBe(cancels);
  });
});
