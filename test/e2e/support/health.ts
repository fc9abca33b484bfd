import { nodes } from '../../../src/api/builtin.js';
import { findCondition } from '../../../src/api/conditions.js';
import { remediations } from '../../../src/api/fencing-vocabulary.js';
import { healthPolicies } from '../../../src/api/health-vocabulary.js';
import { targetNodeName } from '../../../src/api/remediation-state.js';
import { nodeReboots } from '../../../src/api/reboot-resources.js';
import { list } from '../../../src/kube/list.js';
import type { Lab } from '../../../src/lab/lab.js';
import { toSecondTimestamp } from '../../../src/utils/timestamp.js';
import { fencing } from './fencing.js';

/** Helpers for one lab. A pool is some machines with a template and a HealthPolicy, all under one name. */
export function health(lab: Lab) {
  const far = fencing(lab);
  const statusOf = async (name: string) => (await lab.api.get(nodeReboots, { name }))?.status ?? {};
  const policyOf = async (name: string) => (await lab.api.get(healthPolicies, { name }))?.status ?? {};
  const setPolicy = (name: string, spec: object) =>
    lab.apply({
      ...{ apiVersion: healthPolicies.apiVersion, kind: healthPolicies.kind, metadata: { name } },
      spec: { nodeSelector: { matchLabels: { pool: name } }, fenceTemplates: [{ name }], ...spec },
    });

  return {
    ...{ statusOf, policyOf, setPolicy },
    async addPool(name: string, count: number, spec: object, options = {}) {
      const names = Array.from({ length: count }, (_, index) => `${name}-${index}`);
      const machines = await Promise.all(
        names.map((each) => lab.addMachine(each, { labels: { pool: name }, kubeletPort: true, ...options })),
      );
      const plugs = machines.map((machine) => [machine.name, far.outlet(machine.name, machine.powerCommand).plug]);
      const nodeparameters = { '--plug': Object.fromEntries(plugs) };
      await far.createTemplate(name, { agent: 'fence_script', nodeparameters, retrycount: 1, timeout: '20s' });
      await setPolicy(name, spec);
      await lab.waitFor(`${name} to be counted`, () => policyOf(name), { until: (status) => status.nodes === count });
      return machines;
    },
    waitsFor: (node: string, reason: string, timeoutMs = 120_000) =>
      lab.waitFor(`${node} to wait for ${reason}`, async () => (await statusOf(node)).health?.waitingFor, {
        until: (wait) => wait.reason === reason,
        timeoutMs,
      }),
    condition: (policy: string, type: string, reason: string) =>
      lab.waitFor(
        `${policy} to have ${type} ${reason}`,
        async () => findCondition((await policyOf(policy)).conditions, type),
        {
          until: (condition) => condition.reason === reason,
          timeoutMs: 120_000,
        },
      ),
    fencesOf: async (node: string) =>
      (await list(lab.api, remediations, {})).filter((each) => targetNodeName(each) === node),
    /** As node-problem-detector does, it leaves the other conditions as they are. */
    report(name: string, type: string, status: string, at = Date.now()) {
      const condition = { type, status, lastHeartbeatTime: toSecondTimestamp(at) };
      const patch = JSON.stringify({ status: { conditions: [condition] } });
      return lab.kubectl(['patch', nodes.plural, name, '--subresource=status', '--type=strategic', '-p', patch]);
    },
  };
}
