import { afterEach, describe, expect, it } from '@jest/globals';
import { ManualClock } from '../../../test/support/manual-clock.js';
import { recordedLog } from '../../../test/support/recorded-log.js';
import { ApiError } from '../../kube/api-error.js';
import { DAY, HOUR, MINUTE, SECOND } from '../../utils/duration.js';
import { Registry } from '../../utils/metrics.js';
import { Pruner } from './pruner.js';
import { MAX_WAITING, RecordWriter } from './writer.js';

const record = (name: string) => ({
  name,
  spec: { nodeName: 'a', type: 'Reboot', trigger: 'Due', outcome: 'Succeeded' },
});
let stop = new AbortController();
afterEach(() => {
  stop.abort();
  stop = new AbortController();
});

function cluster() {
  const [stored, clock, log] = [new Map(), new ManualClock(), recordedLog()];
  const faults = { before: () => undefined, after: () => undefined };
  const queries = [];
  const api = {
    async create(_resource, { metadata }) {
      faults.before(metadata.name);
      if (stored.has(metadata.name)) throw new ApiError(409);
      stored.set(metadata.name, metadata);
      faults.after(metadata.name);
    },
    async listPage(_resource, query) {
      faults.before('');
      queries.push(query);
      const { fieldSelector, limit = Infinity, continue: from = '0' } = query;
      const all = [...stored.values()].filter(
        ({ name }) => !fieldSelector || fieldSelector === `metadata.name=${name}`,
      );
      const end = Number(from) + limit;
      return {
        items: all.slice(Number(from), end).map((metadata) => ({ metadata })),
        continue: end < all.length ? `${end}` : '',
      };
    },
    delete: async (_resource, { name }) => stored.delete(name),
  };
  const startWriter = (id = 'one', dryRun = false) => {
    const registry = new Registry();
    const writer = new RecordWriter(api, { clock, log, registry, newId: () => id, dryRun });
    void writer.run(stop.signal);
    return Object.assign(writer, { metrics: () => registry.metrics() });
  };
  const lines = (start: string) => log.lines.filter(({ message }) => message.startsWith(start));
  return { stored, clock, log, faults, queries, api, startWriter, lines };
}

const throwing = (error: Error) => () => {
  throw error;
};

describe('the writer', () => {
  it('logs a record once, when the reply is lost and another replica tries too', async () => {
    const { stored, clock, faults, startWriter, lines } = cluster();
    const [first, second] = [startWriter('one'), startWriter('two')];
    faults.after = throwing(new Error('reset'));
    first.offer(record('r'));
    await clock.advance(0);
    faults.before = throwing(new Error('reset'));
    second.offer(record('r'));
    await clock.advance(0);
    faults.before = () => undefined;

    await clock.advance(SECOND);

    expect([stored.size, first.isWritten('r'), second.isWritten('r')]).toEqual([1, true, true]);
    expect(lines('recorded')).toMatchObject([{ record: 'r', nodeName: 'a' }]);
  });

  it('gets past a record that is always refused', async () => {
    const { stored, clock, faults, startWriter } = cluster();
    faults.before = (name) => name === 'bad' && throwing(new ApiError(422))();
    const writer = startWriter();
    for (const name of ['bad', 'good']) writer.offer(record(name));
    await clock.advance(SECOND);
    expect([...stored.keys()]).toEqual(['good']);
  });

  it('bounds what waits without the CRD, says so once for each, and catches up', async () => {
    const { stored, clock, faults, startWriter, lines } = cluster();
    faults.before = throwing(new ApiError(404));
    const writer = startWriter();
    for (let index = 0; index <= MAX_WAITING; index++) writer.takeOver(record(`r${index}`));
    await clock.advance(5 * MINUTE);

    expect(await writer.metrics()).toMatch(/result="lost"} 1\n[^]*rekindle_records_unwritten 1000/);
    expect([lines('cannot write').length, lines('a record is lost').length]).toEqual([MAX_WAITING, 1]);
    expect(lines('cannot write')[0].error).toContain('install the CRDs');
    expect(writer.mustKeep(record('r0'))).toBe(false);

    faults.before = () => undefined;
    await clock.advance(10 * SECOND);
    expect(stored.size).toBe(MAX_WAITING);
    expect(await writer.metrics()).toContain('rekindle_records_unwritten 0');
  });

  it('has an object kept for a minute of failures in one term, and no longer', async () => {
    const { clock, faults, startWriter } = cluster();
    faults.before = throwing(new ApiError(500));
    const writer = startWriter();
    const kept = [];
    for (const ms of [0, MINUTE - 1, 1]) {
      await clock.advance(ms);
      kept.push(writer.mustKeep(record('r')));
    }
    writer.follow(() => undefined);
    expect([...kept, writer.mustKeep(record('r'))]).toEqual([true, true, false, true]);
  });

  it('writes nothing in a dry run, and keeps no object', async () => {
    const { stored, clock, startWriter } = cluster();
    const writer = startWriter('one', true);
    const isKept = writer.mustKeep(record('r'));
    await clock.advance(SECOND);
    expect([isKept, stored.size, writer.isWritten('r')]).toEqual([false, 0, false]);
  });
});

describe('pruning', () => {
  function pruning(ages: readonly number[], limits, dryRun = false) {
    const world = cluster();
    const { clock, stored } = world;
    for (const [index, age] of ages.entries())
      stored.set(`r${index}`, { name: `r${index}`, creationTimestamp: new Date(clock.now() - age).toISOString() });
    const failing = { value: 0, set: (value) => (failing.value = value) };
    const pruner = new Pruner({
      ...world,
      limits: { retentionMs: 0, maxRecords: 0, ...limits },
      dryRun,
      failing,
      stored: { set: () => undefined },
    });
    return { ...world, pruner, failing, run: async () => (await pruner.run(stop.signal)).requeueAt - clock.now() };
  }

  it.each([
    { name: 'by age', limits: { retentionMs: 2 * DAY }, left: ['r1', 'r3'] },
    { name: 'by number', limits: { maxRecords: 3 }, left: ['r0', 'r1', 'r3'] },
    { name: 'by both', limits: { retentionMs: 3 * DAY, maxRecords: 1 }, left: ['r3'] },
    { name: 'nothing with no limits', limits: {}, left: ['r0', 'r1', 'r2', 'r3'] },
    { name: 'nothing in a dry run', limits: { maxRecords: 1 }, dryRun: true, left: ['r0', 'r1', 'r2', 'r3'] },
  ])('deletes $name', async ({ limits, dryRun, left }) => {
    const { stored, run } = pruning([2 * DAY, 2 * DAY - 1, 3 * DAY, 0], limits, dryRun);
    expect([await run(), [...stored.keys()]]).toEqual([HOUR, left]);
  });

  it('pages through metadata, and goes on at once after a full batch', async () => {
    const ages = Array.from({ length: 1600 }, (_, index) => ((index * 7) % 1600) * SECOND);
    const { stored, queries, run } = pruning(ages, { maxRecords: 100 });
    expect([await run(), await run()]).toEqual([0, HOUR]);
    expect([...stored.keys()]).toEqual(ages.flatMap((age, index) => (age < 100 * SECOND ? `r${index}` : [])));
    expect(queries.filter(({ metadataOnly, limit }) => !metadataOnly || limit > 250)).toEqual([]);
  });

  it("does not count a record that somebody's finalizer holds", async () => {
    const { stored, run } = pruning([0, DAY], { maxRecords: 1 });
    stored.get('r0').deletionTimestamp = 'then';
    await run();
    expect(stored.size).toBe(2);
  });

  it('is due again when there are a hundredth too many', async () => {
    const { pruner, run } = pruning(Array(200).fill(0), { maxRecords: 200 });
    await run();
    expect([pruner.noteWritten(), pruner.noteWritten(), pruner.noteWritten()]).toEqual([false, false, true]);
  });

  it('says once that it cannot, and tries each minute', async () => {
    const { faults, failing, lines, run } = pruning([], {});
    faults.before = throwing(new ApiError(404));
    expect([await run(), await run(), failing.value, lines('cannot prune').length]).toEqual([MINUTE, MINUTE, 1, 1]);
  });
});
