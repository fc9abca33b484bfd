import { describe, expect, it } from '@jest/globals';
import { at, factsOf, nodeOf, NOON, podOf, policyOf } from '../../../test/support/reboot-facts.js';
import { recordSpec } from '../../api/disruption-record.js';
import { MINUTE } from '../../utils/duration.js';
import { promotionFor } from '../reboot/stages/own-need.js';
import { bootsChangeAt, withFenceNoted } from './boots.js';
import { fenceRecord } from './fence-record.js';
import { MAX_UNWRITTEN_PER_NODE, unwrittenRecords } from './record.js';
import { withLastBoot, withRecords } from './with-records.js';

const REBOOT = [{ type: 'Drain' }, { type: 'Reboot' }];
const WORK = {
  id: 'w',
  policy: 'all',
  bootId: 'first',
  actions: REBOOT,
  reason: 'due',
  startedAt: at(0),
  step: 'Confirming',
};
const DRAINING = { ...WORK, step: 'Evicting', cordonedAt: at(1) };
const CLAIMED = { ...DRAINING, step: 'Ordered', orderedAt: at(2), claimed: true };
const ended = (work, outcome = 'Succeeded', reason = 'Rebooted') => ({
  work: { ...work, step: 'Releasing', result: { outcome, reason, message: 'so it went' } },
});
const booted = (more = {}) => ({ node: nodeOf('a', { bootId: 'second', ...more }) });
const managedBy = (manager: string, field: string) => [{ manager, fieldsV1: { 'f:spec': { [`f:${field}`]: {} } } }];

/** Each step is a status that the node is to get, with the facts that change then. Gives the last status. */
function statusAfter(...steps) {
  let facts = factsOf({ status: {} });
  let now = NOON;
  for (const [status, { laterMs = 0, ...changes } = {}] of [[{}], ...steps]) {
    now += laterMs;
    facts = { ...facts, ...changes };
    facts.status = withRecords(facts, { ...status, records: facts.status.records }, now);
  }
  return facts.status;
}

function recordsOf(...steps) {
  const status = statusAfter(...steps);
  const records = unwrittenRecords(status);
  expect(records).toHaveLength(status.records.unwritten?.length ?? 0);
  return records.map(({ name, spec }) => ({ name, ...spec }));
}

function fenceOf(fencing = {}, metadata = {}) {
  return {
    metadata: { namespace: 'ns', name: 'fence', uid: 'uid-fence', creationTimestamp: at(0), ...metadata },
    status: {
      conditions: [{ type: 'Succeeded', status: fencing.finishedAt ? 'True' : 'Unknown' }],
      fencing: {
        phase: 'PoweringOff',
        nodeName: 'a',
        nodeUid: 'uid-a',
        bootId: 'first',
        startedAt: at(3),
        switched: [{}],
        ...fencing,
      },
    },
  };
}
const FINISHED = { phase: 'Finished', fencedAt: at(4), finishedAt: at(5), proof: 'Status' };

describe('planned work', () => {
  it('has one record at its end, with what was noted on the way', () => {
    const deadline = { since: at(-MINUTE), at: at(MINUTE) };
    const pods = [podOf('web'), podOf('done', { phase: 'Succeeded' })];
    expect(
      recordsOf(
        [{ work: WORK, dueSince: at(-1), deadline }, { policy: policyOf({ deadline: '14d' }) }],
        [{ work: DRAINING }, { pods }],
        [{ work: CLAIMED }, { pods: [] }],
        [ended({ ...CLAIMED, backAt: at(9), kernelBefore: '1', kernelAfter: '2' }), booted()],
        [{}],
        [{}],
      ),
    ).toEqual([
      {
        ...{ name: expect.stringMatching(/^a-[0-9a-f]{12}$/), nodeName: 'a', nodeUID: 'uid-a', type: 'Reboot' },
        ...{ trigger: 'Due', cause: 'due', askedBy: [{ name: 'all', source: 'RebootPolicy', verified: true }] },
        ...{ policy: 'all', deadline: '14d', actions: REBOOT, pods: { total: 1, names: ['default/web'] } },
        ...{ outcome: 'Succeeded', reason: 'Rebooted', message: 'so it went', dueAt: at(-MINUTE), startedAt: at(0) },
        ...{ cordonedAt: at(1), orderedAt: at(2), backAt: at(9), finishedAt: at(0) },
        ...{ bootIdBefore: 'first', bootIdAfter: 'second', kernelBefore: '1', kernelAfter: '2' },
      },
    ]);
  });

  it('keeps the request that the order answered, though another takes its place', () => {
    const request = { id: 'one', requester: 'ann\n\u001b[31m', force: true, ignoreSchedule: true };
    const work = { ...CLAIMED, requestId: 'one', drainForced: true };
    const [record] = recordsOf(
      [{ work: WORK }],
      [{ work }, { spec: { request }, managedFields: managedBy('kubectl', 'request') }],
      [ended(work), { spec: { request: { id: 'two', requester: 'bob' } } }],
      [{}],
    );
    expect(record).toMatchObject({
      trigger: 'Request',
      requests: ['one'],
      overrides: ['IgnoreSchedule', 'Force', 'ForcedDrain'],
    });
    expect(record.askedBy).toEqual([
      { name: 'ann [31m', source: 'Requester', verified: false },
      { name: 'kubectl', source: 'FieldManager', verified: false },
    ]);
  });

  it('says that a promoted node did not wait for its canaries', () => {
    const status = { agent: { bootId: 'first', changesId: 'c' }, stage: { dueSince: at(0), bootId: 'first' } };
    const spec = { promoted: promotionFor(status) };
    expect(recordsOf([status], [{ ...status, work: CLAIMED }, { spec }], [{}])).toMatchObject([
      { overrides: ['Promotion'] },
    ]);
  });

  it('says that a request took a node that was due past its canaries', () => {
    const status = { stage: { dueSince: at(0), bootId: 'first' } };
    const [work, spec] = [{ ...CLAIMED, requestId: 'one' }, { request: { id: 'one' } }];
    expect(recordsOf([status], [{ ...status, work }, { spec }], [{}])).toMatchObject([{ overrides: ['IgnoreStages'] }]);
  });

  it('has none if it ends before the cordon and the claim', () => {
    expect(recordsOf([{ work: WORK }], [ended(WORK, 'Aborted', 'Paused')], [{}])).toEqual([]);
  });

  it('counts every pod that left, names thirty, and leaves out those that a failed drain did not move', () => {
    const pods = Array.from({ length: 100 }, (_, index) => podOf(`p${String(index).padStart(2, '0')}`));
    const [record] = recordsOf(
      [{ work: DRAINING }, { pods }],
      [{ work: DRAINING }, { pods: [], podsProblem: 'not listed' }],
      [{ work: DRAINING }, { pods: pods.slice(0, 50), podsProblem: undefined }],
      [ended(DRAINING, 'Aborted', 'DrainTimedOut'), { pods: pods.slice(0, 2) }],
      [{}],
    );
    expect([record.outcome, record.pods.total, record.pods.names.length, record.pods.names[0]]).toEqual([
      'Aborted',
      98,
      28,
      'default/p02',
    ]);
  });

  it('keeps a failure from which the node recovered', () => {
    const failure = { reason: 'RebootTimedOut', message: 'late', at: at(5) };
    const records = recordsOf([{ work: CLAIMED, failure: { ...failure, bootId: 'first' } }], [ended(CLAIMED)], [{}]);
    expect(records).toMatchObject([{ outcome: 'Succeeded', failure }]);
  });

  it('ends as failed when it hands its slot to a repair', () => {
    const failure = { reason: 'RebootTimedOut', message: 'late', at: at(5) };
    const repair = { ...DRAINING, id: 'next', repair: true };
    const health = { policy: 'ill' };
    expect(
      recordsOf([{ work: CLAIMED, failure, health }], [{ work: repair, health }], [ended(repair)], [{}]),
    ).toMatchObject([
      { trigger: 'Due', outcome: 'Failed', reason: 'RebootTimedOut' },
      { trigger: 'Repair', askedBy: [{ name: 'ill', source: 'HealthPolicy', verified: true }] },
    ]);
  });

  it('has two when a restart fails and a reboot follows', () => {
    const restart = { ...CLAIMED, cordonedAt: undefined, actions: [{ type: 'Restart', unit: 'a.service' }] };
    const records = recordsOf([{ work: restart }], [{ work: DRAINING }], [ended(CLAIMED)], [{}]);
    expect(records).toMatchObject([
      { type: 'Apply', outcome: 'Failed' },
      { type: 'Reboot', outcome: 'Succeeded', partOf: records[0].name },
    ]);
  });

  it('names all who asked for one maintenance, and takes its boots for its own', () => {
    const work = { ...CLAIMED, maintenance: true, actions: [{ type: 'Drain' }] };
    const asks = (name: string) => [
      { work, maintenance: { requests: [name] } },
      { requests: [{ metadata: { name }, spec: { requester: `${name}-team` } }] },
    ];
    const records = recordsOf(
      asks('disk'),
      asks('bios'),
      asks('bios'),
      [{ work }, booted()],
      [{ work }, booted({ bootId: 'third' })],
      [ended(work)],
      [{}],
    );
    expect(records).toMatchObject([
      { type: 'Maintenance', requests: ['disk', 'bios'], askedBy: [{ name: 'disk-team' }, { name: 'bios-team' }] },
    ]);
  });

  it('keeps only the newest records in the status', () => {
    const steps = Array.from({ length: 8 }, (_, id) => [{ work: { ...CLAIMED, id: `w${id}`, reason: `${id}` } }]);
    expect(recordsOf(...steps, [{}]).map(({ cause }) => Number(cause))).toEqual(
      [0, 1, 2, 3, 4, 5, 6, 7].slice(-MAX_UNWRITTEN_PER_NODE),
    );
  });
});

describe('a drill', () => {
  const work = {
    ...CLAIMED,
    actions: [{ type: 'Drain' }, { type: 'Fence' }],
    drill: {},
    escalation: { namespace: 'ns', name: 'fence' },
  };
  const done = fenceOf(FINISHED);

  it('has one record with its fence, under the name that the remediation would give it', () => {
    const steps = [[{ work }], [{ work }, { remediations: [done] }], [ended(work), { remediations: [] }]];
    expect(fenceRecord({ remediation: done, status: statusAfter(...steps) }, NOON)).toBeUndefined();
    expect(recordsOf(...steps, [{}])).toMatchObject([
      {
        name: fenceRecord({ remediation: done, status: {} }, NOON).name,
        type: 'Fence',
        trigger: 'Drill',
        fencedAt: at(4),
      },
    ]);
  });

  it('leaves the record to a fence that outlasts it', () => {
    expect(recordsOf([{ work }], [ended(work, 'Aborted', 'Unlocked'), { remediations: [fenceOf()] }], [{}])).toEqual(
      [],
    );
  });
});

describe('a new boot', () => {
  const unlocked = [[{ work: CLAIMED }], [ended(CLAIMED, 'Aborted', 'Unlocked')], [{}], [{}]];
  const down = { downSince: at(0) };
  const restart = { work: { ...CLAIMED, actions: [{ type: 'Restart' }] } };
  const later = (minutes: number) => ({ ...booted(), laterMs: minutes * MINUTE });

  it.each([
    { name: 'with nothing before it', steps: [[{}, booted()]], want: 1 },
    { name: 'in a drain', steps: [[{ work: DRAINING }], [{ work: DRAINING }, booted()]], want: 1 },
    { name: 'in a lesser action', steps: [[restart], [restart, booted()]], want: 1 },
    { name: 'after a claimed order', steps: [[{ work: CLAIMED }, booted()]], want: 0 },
    {
      name: 'and a second one in that work',
      steps: [
        [{ work: CLAIMED }, booted()],
        [{ work: CLAIMED }, booted({ bootId: 'third' })],
      ],
      want: 1,
    },
    { name: 'soon after an unlock', steps: [...unlocked, [{}, later(9)]], want: 0 },
    { name: 'long after an unlock', steps: [...unlocked, [{}, later(10)]], want: 1 },
    { name: 'long after it, if the node was down all along', steps: [...unlocked, [down], [{}, later(600)]], want: 0 },
    {
      name: 'after a command that failed',
      steps: [[{ work: CLAIMED }], [ended(CLAIMED, 'Failed', 'RebootCommandFailed')], [{}], [{}, booted()]],
      want: 1,
    },
    {
      name: 'after a fence that is gone',
      steps: [
        [down, { remediations: [fenceOf()] }],
        [down, { remediations: [] }],
        [{}, later(600)],
      ],
      want: 0,
    },
    {
      name: 'after a fence that switched nothing',
      steps: [
        [{}, { remediations: [fenceOf({ switched: undefined })] }],
        [{}, booted()],
      ],
      want: 1,
    },
    {
      name: 'after a fence by fabric',
      steps: [
        [{}, { remediations: [fenceOf({ method: 'Fabric' })] }],
        [{}, booted()],
      ],
      want: 1,
    },
    {
      name: 'in a dry run',
      steps: [
        [{}, { ...booted(), dryRun: true }],
        [{}, { dryRun: false }],
      ],
      want: 0,
    },
    { name: 'while the remediations cannot be seen', steps: [[{}, { ...booted(), clusterProblem: 'down' }]], want: 0 },
    {
      name: 'once they can',
      steps: [
        [{}, { ...booted(), clusterProblem: 'down' }],
        [{}, { clusterProblem: undefined }],
      ],
      want: 1,
    },
  ])('$name has $want records of its own', ({ steps, want }) => {
    expect(recordsOf(...steps).filter(({ type }) => type === 'UnorderedBoot')).toHaveLength(want);
  });

  it.each([
    { name: 'took the power', fencing: FINISHED, want: 0 },
    { name: 'switched nothing', fencing: { switched: undefined }, want: 1 },
    { name: 'was of another boot', fencing: { ...FINISHED, bootId: 'earlier' }, want: 1 },
  ])('has $want records after a fence that went unseen and $name', ({ fencing, want }) => {
    const status = withFenceNoted(statusAfter(), fenceOf(fencing), NOON);
    const after = withRecords(factsOf({ ...booted(), status }), status, NOON);
    expect(unwrittenRecords(after)).toHaveLength(want);
  });

  it.each([
    { name: 'nobody ordered', steps: [], want: ['UnorderedBoot'] },
    { name: 'we ordered', steps: [[{ work: CLAIMED }]], want: [] },
  ])('that $name has the records $want, if its Node is deleted at once', ({ steps, want }) => {
    const status = withLastBoot(factsOf({ ...booted(), status: statusAfter(...steps) }), NOON);
    expect(unwrittenRecords(status).map(({ spec }) => spec.type)).toEqual(want);
  });

  it('waits for the node to be Ready, for half an hour', () => {
    const steps = [[down], [down, booted({ ready: 'False' })]];
    const status = statusAfter(...steps);
    expect([status.records.unwritten, bootsChangeAt({ ...booted(), status }, NOON)]).toEqual([
      undefined,
      NOON + 30 * MINUTE,
    ]);
    expect(recordsOf(...steps, [{}, later(2)])).toMatchObject([
      { outcome: 'Succeeded', startedAt: at(0), backAt: at(2 * MINUTE), bootIdBefore: 'first', bootIdAfter: 'second' },
    ]);
    expect(recordsOf(...steps, [down, { laterMs: 30 * MINUTE }])).toMatchObject([
      { outcome: 'Failed', reason: 'NotReady' },
    ]);
    expect(recordsOf(...steps, [{}, booted({ bootId: 'third' })])).toMatchObject([
      { outcome: 'Failed' },
      { outcome: 'Succeeded' },
    ]);
  });

  it('is looked at again while it is in doubt', () => {
    expect(bootsChangeAt({ ...booted(), status: statusAfter() }, NOON)).toBe(NOON + 2000);
  });
});

describe("a remediation's record", () => {
  const repair = { labels: { 'rekindle.dev/health-fence': 'true' }, managedFields: managedBy('somebody', 'agent') };
  const escalation = { name: 'a-w', ownerReferences: [{ kind: 'NodeReboot', name: 'a' }] };
  const health = { policy: 'dead', fence: { namespace: 'ns', name: 'fence' } };

  it.each([
    {
      name: 'NodeHealthCheck',
      metadata: { ownerReferences: [{ kind: 'NodeHealthCheck', name: 'all' }] },
      want: ['Request', 'NodeHealthCheck/all', false],
    },
    {
      name: 'a person',
      metadata: { annotations: { 'rekindle.dev/asked-by': 'ann' } },
      want: ['Request', 'ann', false],
    },
    { name: 'a HealthPolicy', metadata: repair, status: { health }, want: ['Repair', 'dead', true] },
    {
      name: 'one who copied its label',
      metadata: { ...repair, name: 'other' },
      status: { health },
      want: ['Repair', 'somebody', false],
    },
    {
      name: 'an escalation',
      metadata: escalation,
      status: { history: [{ id: 'w', policy: 'all' }] },
      want: ['Escalation', 'all', true],
    },
    {
      name: 'one who copied its owner',
      metadata: escalation,
      status: { policy: 'all' },
      want: ['Escalation', undefined, undefined],
    },
  ])('tells what is known of $name', ({ metadata, status = {}, want }) => {
    const { spec } = fenceRecord({ remediation: fenceOf(FINISHED, metadata), status }, NOON);
    expect([recordSpec.parse(spec).trigger, spec.askedBy?.[0].name, spec.askedBy?.[0].verified]).toEqual(want);
  });

  it('is not made for one that has done nothing', () => {
    expect(fenceRecord({ remediation: fenceOf({ startedAt: undefined }), status: {} }, NOON)).toBeUndefined();
  });

  it("has a name of its own after a person's confirmation of a failure", () => {
    const [first, second] = [FINISHED, { ...FINISHED, reopened: true, proof: 'Person' }].map((fencing) =>
      fenceRecord(
        { remediation: fenceOf(fencing, { annotations: { 'rekindle.dev/confirmed-by': 'ann' } }), status: {} },
        NOON,
      ),
    );
    expect(second.name).not.toBe(first.name);
    expect(first.spec.askedBy).toBeUndefined();
    expect(second.spec).toMatchObject({
      overrides: ['ConfirmedOff'],
      askedBy: [{ name: 'ann', confirmed: true, verified: false }],
    });
  });
});
