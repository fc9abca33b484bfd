import { expect } from '@jest/globals';
import { pods } from '../../src/api/builtin.js';
import { follow } from '../../src/lab/follow.js';
import { workloadManifest } from '../../src/lab/objects.js';
import { Image } from '../rigs/nodes/images.js';
import { eventually, guest, lab } from './support.js';

/** Starts a StatefulSet whose pod writes to the guest's console, as to a disk that it can reach with no network. */
export async function startWriter(name: string) {
  const onGuest = { matchFields: [{ key: 'metadata.name', operator: 'In', values: [guest.name] }] };
  const main = {
    name: 'main',
    image: Image.idle,
    command: ['sh', '-c', 'while echo "write by $POD" >/dev/kmsg; do sleep 1; done'],
    env: [{ name: 'POD', valueFrom: { fieldRef: { fieldPath: 'metadata.uid' } } }],
    securityContext: { privileged: true },
  };
  const preferred = [{ weight: 100, preference: onGuest }];
  const affinity = { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: preferred } };
  const cache = await follow(lab, { resource: pods, query: { labelSelector: `app=${name}` } });
  await lab.apply(workloadManifest('StatefulSet', name, { spec: { containers: [main], affinity } }));
  const pod = () => lab.api.get(pods, { namespace: 'default', name: `${name}-0` });
  const { uid } = (await lab.waitFor(`a pod of ${name}`, pod)).metadata;
  const writesIn = (text: string) => text.split(`write by ${uid}`).length - 1;
  await eventually(() => expect(writesIn(guest.console())).toBeGreaterThan(0));

  let release: { readonly boots: number; readonly writes: number } | undefined;
  const writes = () => writesIn(guest.console());
  cache.onChange((_key, now) => {
    const isReleased = now?.metadata.uid !== uid || now?.metadata.deletionTimestamp;
    if (isReleased) release ??= { boots: guest.bootCount(), writes: writes() };
  });
  return {
    /** Of the first pod. */
    writes,
    /** The guest's boots and the first pod's writes at the moment when its deletion began. */
    release: () => release,
    runsElsewhere: async () => {
      const { spec, status } = (await pod()) ?? {};
      return status?.phase === 'Running' && spec?.nodeName !== guest.name;
    },
  };
}
