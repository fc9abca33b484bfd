import { expect, it } from '@jest/globals';
import { cacheOfOne } from '../../../test/support/cache-of-one.js';
import { ManualClock } from '../../../test/support/manual-clock.js';
import { Registry } from '../../utils/metrics.js';
import { recordController } from './controller.js';

it.each([
  { name: 'took the power', switched: [{ path: '' }], want: [{ records: { boot: { endOrdered: {} } } }] },
  { name: 'switched nothing', switched: undefined, want: [] },
])('notes what is due for a fence that $name, and is removed by force', async ({ switched, want }) => {
  const [reboots, remediations, patches, queued] = [cacheOfOne(), cacheOfOne(), [], []];
  const caches = { nodereboots: reboots, fenceagentsremediations: remediations };
  const leading = {
    api: { patch: async (_resource, _ref, { status }) => patches.push(status) && reboots.get() },
    nodes: cacheOfOne(),
    cache: ({ resource }) => caches[resource.plural],
    queue: ({ name, reconcile }) => ({
      add: (key) => name === 'records' && queued.push(() => reconcile(key)),
      run: async () => undefined,
    }),
  };
  const environment = { clock: new ManualClock(), registry: new Registry() };
  await recordController(environment, { writer: { follow: () => () => undefined }, limits: {} }).run(leading);
  const ownerReferences = [{ kind: 'Node', uid: 'uid-a' }];
  reboots.put({ metadata: { name: 'a', ownerReferences }, status: { records: { boot: { id: 'first' } } } });
  const fencing = { phase: 'PoweringOff', nodeName: 'a', nodeUid: 'uid-a', bootId: 'first', switched };
  remediations.put({ metadata: { name: 'a', uid: 'uid-fence' }, status: { fencing } });

  remediations.put(undefined);
  for (const reconcile of queued) await reconcile();

  expect(patches).toEqual(want);
});
