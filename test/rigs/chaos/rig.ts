import pLimit from 'p-limit';
import { secrets } from '../../../src/api/builtin.js';
import { remediationTemplates } from '../../../src/api/fencing-vocabulary.js';
import { DEFAULT_NAMESPACE } from '../../../src/api/install.js';
import { rebootPolicies } from '../../../src/api/reboot-resources.js';
import type { RemediationSpec } from '../../../src/api/remediation.js';
import type { Controller } from '../../../src/lab/controller.js';
import type { Lab } from '../../../src/lab/lab.js';
import { BMC_PASSWORD, IPMI_OPTIONS } from '../../../src/lab/machine/bmc.js';
import type { Machine } from '../../../src/lab/machine/machine.js';
import { budgetManifest, workloadManifest } from '../../../src/lab/objects.js';

export const POLICY = { name: 'all' };
const BMC = { namespace: DEFAULT_NAMESPACE, name: 'bmc' };

/** The cluster that chaos is let loose on. */
export interface Rig {
  readonly lab: Lab;
  readonly machines: readonly Machine[];
  /** It is frozen but never killed, so that a leak would show in its memory. */
  readonly survivor: Controller;
  readonly victim: Controller;
  readonly fenceSpec: RemediationSpec;
}

export async function buildRig(lab: Lab, nodeCount: number): Promise<Rig> {
  const names = Array.from({ length: nodeCount }, (_, index) => `node-${index + 1}`);
  const machines = await pLimit(4).map(names, (name) =>
    lab.addMachine(name, { bmc: true, agent: { args: ['--period', '2s'] } }),
  );
  const fenceSpec: RemediationSpec = {
    agent: 'fence_ipmilan',
    sharedSecretName: BMC.name,
    sharedparameters: IPMI_OPTIONS,
    nodeparameters: { '--ipport': Object.fromEntries(machines.map(({ name, bmc }) => [name, String(bmc.port)])) },
    ...{ timeout: '20s', retrycount: 5, retryinterval: '5s', remediationStrategy: 'Automatic' },
  };
  await lab.api.create(secrets, {
    metadata: BMC,
    data: { '--password': Buffer.from(BMC_PASSWORD).toString('base64') },
  });
  await lab.api.create(remediationTemplates, { metadata: BMC, spec: { template: { spec: fenceSpec } } });
  await lab.apply(
    workloadManifest('Deployment', 'web', { replicas: nodeCount }),
    budgetManifest('web', { maxUnavailable: 4 }),
  );
  const spec = {
    maxUnavailable: Math.max(2, Math.round(nodeCount / 6)),
    ...{ annotateNodes: true, preferNoScheduleTaint: 'example.com/due', excludeFromLoadBalancers: true },
    ...{ drain: { timeout: '60s' }, rebootTimeout: '45s', maxFailures: 3, escalation: { fenceTemplate: BMC } },
  };
  await lab.api.create(rebootPolicies, { metadata: POLICY, spec });
  return { lab, machines, fenceSpec, survivor: await lab.startController(), victim: await lab.startController() };
}
