import { expect, it } from '@jest/globals';
import { at, NOON } from '../../../test/support/reboot-facts.js';
import { listen } from './heartbeat.js';

/** Each reading is the second at which the Lease is read, and the second of the renewal in it. The off is at 0. */
function verdict(readings: number[][], isReady = true) {
  let hearing;
  for (const [asked, renewed] of readings) {
    const askedAt = NOON + asked * 1000;
    const renewTime = renewed === undefined ? undefined : at(renewed * 1000);
    hearing = listen(hearing?.heartbeat, { askedAt, renewTime, isReady }, askedAt);
  }
  return hearing.kind;
}

// prettier-ignore
it.each([
  { name: 'a dead node with no Lease', readings: [[0]], isReady: false, want: 'silent' },
  { name: 'a Ready node with no Lease', readings: [[0], [12]], want: 'listening' },
  { name: 'a Lease that stays away', readings: [[0], [13]], want: 'silent' },
  { name: 'a Lease that is made again', readings: [[0], [6, 5]], want: 'renewed' },
  { name: 'a Lease that is deleted meanwhile', readings: [[0, -1], [2]], want: 'listening' },
  { name: 'one that is deleted and made again', readings: [[0, -1], [2], [10, 9]], want: 'renewed' },
  { name: 'a long-dead node', readings: [[0, -41]], isReady: false, want: 'silent' },
  { name: 'a node that died just now', readings: [[0, -40]], isReady: false, want: 'listening' },
  { name: 'a Ready node with a slow clock', readings: [[0, -3600]], want: 'listening' },
  { name: 'a renewal that may be late', readings: [[0, -1], [12, -1]], want: 'listening' },
  { name: 'a missed renewal', readings: [[0, -1], [13, -1]], want: 'silent' },
  { name: 'a renewal after the off', readings: [[0, -9], [2, 1]], want: 'renewed' },
  { name: 'one that was under way', readings: [[0, -10], [2, 0], [14, 0]], want: 'listening' },
  { name: 'two of those', readings: [[0, -3600], [2, -3590], [12, -3580]], want: 'renewed' },
])('$name: $want', ({ readings, isReady, want }) => {
  expect(verdict(readings, isReady)).toBe(want);
});
