import { beforeAll, describe, expect, it } from '@jest/globals';
import { FENCING_FINALIZER, FENCING_TAINTS } from '../../src/api/fencing-vocabulary.js';
import { leases } from '../../src/kube/lease.js';
import { toMicroTimestamp, toSecondTimestamp } from '../../src/utils/timestamp.js';
import { fencing, NO_EXECUTE, ONE_CYCLE, OUT_OF_SERVICE } from './support/fencing.js';
import { useLab } from './support/lab.js';

const lab = useLab({ workloads: false });
const far = fencing(lab);

beforeAll(() => far.addAgents());

describe('what fence-agents-remediation left', () => {
  const [noSchedule, noExecute, outOfService] = FENCING_TAINTS;
  const [DONE, STARTED] = ['RemediationFinishedSuccessfully', 'RemediationStarted'];
  const rows = [
    { name: 'old-done', was: ['False', 'True', 'True', DONE], taints: [noSchedule, outOfService], want: 'True' },
    { name: 'older-done', was: ['False', 'True', 'True', DONE], taints: [noExecute, outOfService], want: 'True' },
    { name: 'old-failed', was: ['False', 'False', 'False', 'FenceAgentFailed'], taints: [noExecute], want: 'False' },
    { name: 'old-fenced', was: ['True', 'True', 'Unknown', STARTED], taints: [noSchedule], want: 'True', frees: true },
    ...[
      { name: 'old-begun', was: ['True', 'Unknown', 'Unknown', STARTED], taints: [noSchedule] },
      { name: 'older-begun', was: ['True', 'Unknown', 'Unknown', STARTED], taints: [noExecute] },
      {
        name: 'old-hand-tainted',
        was: ['True', 'Unknown', 'Unknown', STARTED],
        taints: [outOfService],
        stay: [OUT_OF_SERVICE],
      },
      { name: 'old-statusless', was: [], taints: [] },
    ].map((row) => ({ ...row, want: 'True', frees: true, cycles: true })),
  ];
  const lease = { namespace: 'default', name: 'cb305759.medik8s.io' };

  it('is left alone while it still runs, and so is a new remediation', async () => {
    const spec = { holderIdentity: 'far', leaseDurationSeconds: 3600, renewTime: toMicroTimestamp(Date.now()) };
    await lab.api.create(leases, { metadata: lease, spec });
    for (const { name, was, taints } of rows) {
      await (await far.addTarget(name)).fence({}, { finalizers: [FENCING_FINALIZER] });
      await far.setTaints(name, taints);
      const common = { reason: was[3], message: '', lastTransitionTime: toSecondTimestamp(Date.now()) };
      const types = was.length > 0 ? ['Processing', 'FenceAgentActionSucceeded', 'Succeeded'] : [];
      await far.patchStatus(name, { conditions: types.map((type, at) => ({ type, status: was[at], ...common })) });
    }
    const { outlet, fence } = await far.addTarget('contested');
    await fence();

    await lab.startController({ args: ['--far-namespace=default'] });

    for (const name of ['old-begun', 'contested']) await far.condition(name, 'Waiting', 'True/OtherOperatorActive');
    expect([outlet.calls, await far.taints('older-done')]).toEqual([[], [NO_EXECUTE, OUT_OF_SERVICE]]);
    await lab.api.delete(leases, lease);
    await far.condition('contested', 'Succeeded', 'True');
  });

  it.each(rows)('$name is taken over, and deleted cleanly', async ({ name, want, frees, cycles, stay = [] }) => {
    await far.finished(name);
    await far.condition(name, 'Succeeded', want);

    await far.remove(name).then(() => far.gone(name));

    const left = { switches: cycles ? ONE_CYCLE : [], pods: frees ? [] : [`${name}-db`], taints: stay };
    expect(await far.outcome(name, far.outlet(name))).toEqual(left);
  });
});
