import { beforeAll, describe, expect, it } from '@jest/globals';
import { ensureSystemPrograms } from '../../src/lab/install/system-packages.js';
import { MODEL_CHECKER, search } from './spin.js';

/** A question every two ticks, its answer within one, and a feed at each. */
const OUTAGE = 'ONLY_THE_API_FAILS L=3 W=4 SLOW_READS CHANGES DISARMS WIPES';
const UNEVEN_TIMES = 'L=3 W=2 SLOW_READS FEEDER_CRASHES';

beforeAll(() => ensureSystemPrograms(MODEL_CHECKER));

describe('the watchdog protocol', () => {
  it.each([
    { name: 'S1 with every fault of the feeder', settings: 'SLOW_READS FEEDER_CRASHES CHANGES DISARMS WIPES' },
    { name: 'S1 with longer times', settings: `${UNEVEN_TIMES} DISARMS` },
    { name: 'S1 with two witnesses', settings: 'N=2 WITNESS_CRASHES FEEDER_CRASHES CHANGES' },
    { name: 'S1 with three witnesses', settings: 'N=3 WITNESS_CRASHES FEEDER_CRASHES CHANGES' },
    { name: 'S10 with two witnesses', settings: `${OUTAGE} N=2` },
    { name: 'S10 with three witnesses', settings: `${OUTAGE} N=3` },
  ])('keeps $name', async ({ settings }) => {
    expect(await search(settings, { optimize: true })).toEqual({ kind: 'holds' });
  });

  it.each([
    { goal: 'RELEASE', settings: 'N=3' },
    { goal: 'DISARM', settings: 'DISARMS' },
    { goal: 'CHANGE_OF_WITNESSES', settings: 'N=3 CHANGES' },
    { goal: 'TAKEOVER', settings: 'FEEDER_CRASHES' },
    { goal: 'FEED_THROUGH_OUTAGE', settings: `${OUTAGE} N=3` },
  ])('can reach $goal', async ({ goal, settings }) => {
    expect(await search(`${settings} GOAL=${goal}`)).toMatchObject({ kind: 'broken', rule: 'GOAL_REACHED' });
  });

  // Without its flaw, each of these is a part of a search above.
  it.each([
    { rule: 'S1', flaw: 'PERMIT_FROM_ANSWER', settings: 'SLOW_READS' },
    { rule: 'S1', flaw: 'TOO_FEW_REFUSALS', settings: 'N=3' },
    { rule: 'S1', flaw: 'WAIT_OF_2W', settings: UNEVEN_TIMES },
    { rule: 'S1', flaw: 'WAIT_A_TICK_SHORT', settings: UNEVEN_TIMES },
    { rule: 'S1', flaw: 'REPORT_BEFORE_DISK', settings: 'N=2 WITNESS_CRASHES' },
    { rule: 'S1', flaw: 'KEY_OUTLIVES_REFUSALS', settings: 'N=2 WITNESS_CRASHES' },
    { rule: 'S1', flaw: 'V_BEFORE_CONFIRMED', settings: 'DISARMS' },
    { rule: 'S1', flaw: 'V_DESPITE_DOUBT', settings: 'DISARMS' },
    { rule: 'S1', flaw: 'RECORD_DURING_V', settings: 'DISARMS' },
    { rule: 'S1', flaw: 'OBEYS_ONLY_NEW', settings: 'CHANGES' },
    { rule: 'S1', flaw: 'OBEYS_ONLY_OLD', settings: 'CHANGES' },
    { rule: 'S1', flaw: 'NO_SETTLING', settings: 'FEEDER_CRASHES DISARMS' },
    { rule: 'S1', flaw: 'LATE_REPLY_IS_A_VIEW', settings: 'SLOW_READS CHANGES' },
    { rule: 'S1', flaw: 'NO_LAST_LOOK', settings: 'WIPES' },
    { rule: 'S1', flaw: 'ORDER_ID_USED_AGAIN', settings: 'WIPES' },
    { rule: 'S10', flaw: 'OPENS_UNSETTLED', settings: `${OUTAGE} N=2` },
    { rule: 'S10', flaw: 'OPENS_IN_DOUBT', settings: `${OUTAGE} N=2` },
    { rule: 'S10', flaw: 'PAUSES_WITH_NO_RECORD', settings: `${OUTAGE} N=2` },
    { rule: 'S10', flaw: 'FEEDS_TOO_SELDOM', settings: `${OUTAGE} N=2` },
  ])('breaks $rule with the flaw $flaw', async ({ rule, flaw, settings }) => {
    expect(await search(`${settings} FLAW=${flaw}`)).toMatchObject({ kind: 'broken', rule });
  });
});

describe('a search', () => {
  it.each([
    { name: 'depth', limits: { depth: 20 }, cause: /cut short.*depth too small/ },
    { name: 'memory', limits: { memoryMiB: 50 }, cause: /cut short.*MEMLIM/ },
  ])('fails when it runs out of $name', async ({ limits, cause }) => {
    await expect(search(UNEVEN_TIMES, limits)).rejects.toThrow(cause);
  });
});
