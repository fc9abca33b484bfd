import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { at, fencingFacts, nodeWith, NOW } from '../../../test/support/fencing-facts.js';
import { after } from './after.js';
import { checkLease } from './node-lease.js';
import { next } from './next.js';

/** Each reading is the second at which the Lease is read, and the second of the renewal in it. The off is at 0. */
function results(readings: number[][], { ready = 'True', stepMs = 0, ...lease } = {}) {
  let check;
  return readings.map(([second, renewed]) => {
    const askedAt = second * 1000;
    const reading = { askedAt, renewTime: renewed === undefined ? undefined : at(renewed), node: nodeWith({ ready }) };
    const now = NOW + askedAt + (check ? stepMs : 0);
    const facts = fencingFacts({ now, monotonic: askedAt, memory: { lease: check?.history } });
    check = checkLease(check?.heartbeat, { ...reading, ...lease }, facts);
    return check.result;
  });
}

const everyFewSeconds = (until: number, renewed: number) => [...Array(until).keys(), until].map((s) => [s, renewed]);
const unknown = { ready: 'Unknown', readyStoredAt: NOW - 50_000, renewalStoredAt: NOW - 100_000 };

// prettier-ignore
it.each([
  { name: 'a dead node with no Lease', readings: [[0]], given: { ready: 'Unknown' }, want: 'silent' },
  { name: 'a Ready node with no Lease', readings: [[0], [6], [12]], want: 'waiting' },
  { name: 'a Lease that stays away', readings: [[0], [6], [13]], want: 'silent' },
  { name: 'a Lease that is made again', readings: [[0], [6, 5]], want: 'renewed' },
  { name: 'a Lease that is deleted meanwhile', readings: [[0, -1], [2]], want: 'waiting' },
  { name: 'one that is deleted and made again', readings: [[0, -1], [2], [10, 9]], want: 'renewed' },
  { name: 'a long-dead node', readings: [[0, -41]], given: unknown, want: 'silent' },
  { name: 'a node that died just now', readings: [[0, -40]], given: unknown, want: 'waiting' },
  { name: 'a Ready node with a slow clock', readings: [[0, -3600]], want: 'waiting' },
  { name: 'a node in trouble with a slow clock', readings: [[0, -60]], given: { ...unknown, ready: 'False' }, want: 'waiting' },
  { name: 'one that has renewed since it was called Unknown', readings: [[0, -60]], given: { ...unknown, renewalStoredAt: NOW - 1000 }, want: 'waiting' },
  { name: 'a Lease whose writes are not on record', readings: [[0, -60]], given: { ...unknown, renewalStoredAt: Infinity }, want: 'waiting' },
  { name: 'a long Lease that is not overdue', readings: [[0, -50]], given: { ...unknown, durationSeconds: 300 }, want: 'waiting' },
  { name: 'the same with a slow clock', readings: [[0, -900]], given: { ...unknown, durationSeconds: 300 }, want: 'waiting' },
  { name: 'a long Lease that has expired', readings: [[0, -900]], given: { ...unknown, durationSeconds: 300, renewalStoredAt: NOW - 900_000 }, want: 'silent' },
  { name: 'a long Lease before its renewal is missed', readings: everyFewSeconds(80, -50), given: { durationSeconds: 300 }, want: 'waiting' },
  { name: 'and after that', readings: everyFewSeconds(81, -50), given: { durationSeconds: 300 }, want: 'silent' },
  { name: 'a renewal that may be late', readings: everyFewSeconds(12, -1), want: 'waiting' },
  { name: 'a missed renewal', readings: everyFewSeconds(13, -1), want: 'silent' },
  { name: 'a gap in which the API server may have been away', readings: [[0, -1], [13, -1]], want: 'waiting' },
  { name: 'our own clock jumping ahead', readings: [[0, -1], [2, -1]], given: { stepMs: 3_600_000 }, want: 'waiting' },
  { name: 'a renewal after the off', readings: [[0, -9], [2, 1]], want: 'renewed' },
  { name: 'one that was under way', readings: [[0, -10], [2, 0], [8, 0], [14, 0]], want: 'waiting' },
  { name: 'one that only a slow clock puts before the off', readings: [[0, -3600], [2, -3600], [8, -3590]], want: 'renewed' },
  { name: 'two that seem under way', readings: [[0, -3600], [2, -3590], [4, -3580]], want: 'renewed' },
])('$name: $want', ({ readings, given, want }) => {
  expect(results(readings, given).at(-1)).toBe(want);
});

it('never calls a node silent that renews on time, whatever its clock says', () => {
  const [skew, duration, ready] = [
    fc.integer({ min: -9e5, max: 9e5 }),
    fc.integer({ min: 10, max: 600 }),
    fc.constantFrom('True', 'False', 'Unknown'),
  ];
  const holds = (skewSeconds: number, durationSeconds: number, status: string, phase: number) => {
    const period = durationSeconds / 4;
    const renewedAt = (second: number) => Math.floor(second / period + phase) * period - phase * period;
    const given = {
      ready: status,
      durationSeconds,
      renewalStoredAt: NOW + renewedAt(0) * 1000,
      readyStoredAt: NOW - 200_000,
    };
    const readings = [...Array(Math.ceil(period) + 4).keys()].map((second) => [
      second,
      renewedAt(second) + skewSeconds,
    ]);
    return !results(readings, given).includes('silent');
  };
  fc.assert(fc.property(skew, duration, ready, fc.double({ min: 0, max: 0.99, noNaN: true }), holds), {
    seed: 1,
    numRuns: 100,
  });
});

describe('while confirming', () => {
  const switched = [{ path: '', power: 'Off', restore: 'Owed' }];
  const confirming = { phase: 'Confirming', proof: 'Status', method: 'Power', switched, releaseDeadline: at(1) };
  const readLease = { type: 'readLease', why: 'afterOff' };

  // prettier-ignore
  it.each([
    { name: 'a fabric fence needs no silence', state: { method: 'Fabric' }, want: { state: { phase: 'Releasing' } } },
    { name: 'a state of 0.1.0 gets a deadline', state: { releaseDeadline: undefined }, want: { state: { releaseDeadline: at(300) } } },
    { name: 'a new boot after a cycle releases nothing', state: { method: 'Unconfirmed', bootId: 'earlier' }, want: { state: { failure: { reason: 'NodeStillRunning' } } } },
  ])('$name', ({ state, want }) => {
    expect(next(fencingFacts({ state: { ...confirming, ...state } }))).toMatchObject(want);
  });

  it.each([
    { deadline: 1, want: { phase: 'Confirming', waiting: { reason: 'LeaseUnavailable' } } },
    { deadline: 0, want: { phase: 'PoweringOn', failure: { reason: 'FenceUnconfirmed' } } },
  ])('a Lease that cannot be read $deadline s before the deadline', ({ deadline, want }) => {
    const facts = fencingFacts({ state: { ...confirming, releaseDeadline: at(deadline) } });
    expect(after(facts, readLease, { error: 'forbidden' }).state).toMatchObject(want);
  });

  it('a renewal makes the machine owed even where it was to stay off', () => {
    const heartbeat = { renewTime: at(-9), since: at(-8) };
    const state = { ...confirming, heartbeat, leaveOff: true, switched: [{ ...switched[0], restore: 'Never' }] };
    expect(after(fencingFacts({ state }), readLease, { value: { renewTime: at(0) } }).state).toMatchObject({
      ...{ phase: 'PoweringOn', failure: { reason: 'NodeStillRunning' } },
      switched: [{ restore: 'Owed', wrongMachine: true }],
    });
  });
});
