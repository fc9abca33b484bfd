import { nodes } from '../../api/builtin.js';
import type { PowerStatus } from '../../api/fence-results.js';
import { FencingAnnotation, remediations } from '../../api/fencing-vocabulary.js';
import { HEALTH_FENCE_LABEL, healthPolicies } from '../../api/health-vocabulary.js';
import { KUBELET_LEASE_NAMESPACE } from '../../api/install.js';
import { nodeReboots } from '../../api/reboot-resources.js';
import type { Effect, Facts, Findings } from '../../decisions/health/facts.js';
import { leases } from '../../kube/lease.js';
import { childController } from '../../utils/abort.js';
import { SECOND } from '../../utils/duration.js';
import { keyOf, type ObjectRef } from '../../utils/kube-object.js';
import { nodeOwner } from '../reboot/lifecycle.js';
import type { Services } from './services.js';

const DEVICE_TIMEOUT_MS = 10 * SECOND;

async function probe({ settings, clock }: Services, names: readonly string[]): Promise<Findings['ports']> {
  const at = clock.monotonic();
  const answers = await Promise.all(
    names.map(async (name) => [name, await settings.watch.nodes?.probe(name)] as const),
  );
  return { at, answered: new Map(answers.flatMap(([name, answer]) => (answer === undefined ? [] : [[name, answer]]))) };
}

async function askDevice(services: Services, template: ObjectRef, node: string): Promise<PowerStatus['power']> {
  const { settings, templates, term, clock } = services;
  const device = await templates.mainDevice(template, node);
  // A fabric device tells only whether the node is cut off.
  if (device?.method !== 'Power') return 'Unknown';
  const wait = childController(term.signal);
  const cancel = clock.after(DEVICE_TIMEOUT_MS, () => wait.abort());
  try {
    const assertLeading = (): void => term.assertLeading();
    const request = { priority: 'Retry', timeoutMs: DEVICE_TIMEOUT_MS, signal: wait.signal, assertLeading } as const;
    const session = await settings.driver.open([device], request);
    return session ? (await session.status(device).finally(() => session.close())).power : 'Unknown';
  } finally {
    cancel();
    wait.abort();
  }
}

/** A power cycle cannot be undone, so it does not rest on the caches. */
async function readLive({ api, view, settings }: Services, { node: { metadata }, policy }: Facts): Promise<void> {
  const { name, uid } = metadata;
  const [node, lease, reboot, object] = await Promise.all([
    api.get(nodes, { name }),
    api.get(leases, { namespace: KUBELET_LEASE_NAMESPACE, name }),
    api.get(nodeReboots, { name }),
    policy && api.get(healthPolicies, policy),
  ]);
  if (node?.metadata.uid !== uid || !reboot || !object) throw new Error(`Node ${name} or its HealthPolicy is gone`);
  view.cluster.nodes.remember(node);
  view.cluster.reboots.remember(reboot);
  view.objects.remember(object);
  settings.watch.nodes?.remember(node, lease);
  view.survey();
}

async function createFence(
  { api, view, templates }: Services,
  { node, status }: Facts,
  template: ObjectRef,
): Promise<void> {
  const [spec, fence] = [templates.specOf(template), status.health?.fence];
  if (!spec || !fence) throw new Error(`there is no FenceAgentsRemediationTemplate ${keyOf(template)}`);
  const metadata = {
    ...{ namespace: fence.namespace, name: fence.name, labels: { [HEALTH_FENCE_LABEL]: 'true' } },
    annotations: { [FencingAnnotation.nodeName]: node.metadata.name, [FencingAnnotation.nodeUid]: node.metadata.uid },
    ownerReferences: [nodeOwner(node)],
  };
  view.cluster.remediations.remember(await api.create(remediations, { metadata, spec }));
}

/** Gives the findings as they are afterwards. */
export async function perform(services: Services, facts: Facts, effect: Effect): Promise<Findings> {
  const { renewTime } = facts.heartbeat ?? {};
  const findings = facts.findings.renewTime === renewTime ? facts.findings : { renewTime };
  switch (effect.kind) {
    case 'probe':
      return { ...findings, ports: await probe(services, effect.nodes) };
    case 'askDevice': {
      const power = await askDevice(services, effect.template, facts.node.metadata.name);
      return { ...findings, device: { power, at: services.clock.monotonic() } };
    }
    case 'readLive':
      await readLive(services, facts);
      return findings;
    case 'createFence':
      await createFence(services, facts, effect.template);
      return findings;
    case 'deleteFence': {
      const { metadata } = effect.remediation;
      const resourceVersion = effect.ifUnchanged ? metadata.resourceVersion : undefined;
      await services.api.delete(remediations, metadata, { uid: metadata.uid, resourceVersion });
      return findings;
    }
  }
}
