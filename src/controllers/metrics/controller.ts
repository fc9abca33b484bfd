import { changeOf, endedWork } from '../../decisions/notices/change.js';
import { untilAborted } from '../../utils/abort.js';
import type { Controller, Environment, Leading } from '../context.js';
import { maintenanceRequestSource } from '../maintenance/sources.js';
import { nodeRebootSource, policySource } from '../reboot/sources.js';
import { registerGauges } from './gauges.js';
import { MAINTENANCE_GAUGES } from './maintenance.js';
import { OperationMetrics } from './operations.js';
import { type State, STATE_GAUGES } from './state.js';

function stateOf(leading: Leading): State {
  const { nodes } = leading;
  const nodeReboots = leading.cache(nodeRebootSource);
  const policies = leading.cache(policySource);
  // Half a picture would show as a dip to zero.
  if (![nodes, nodeReboots, policies].every(({ listed }) => listed)) return { nodeReboots: [], policies: [] };
  return {
    nodeReboots: [...nodeReboots.values()].filter(({ metadata }) => nodes.get(metadata.name)),
    policies: [...policies.values()],
  };
}

/** The metrics of planned work, taken from what the reboot controller has stored. A standby shows no state. */
export function metricsController({ registry }: Environment): Controller {
  const operations = new OperationMetrics(registry);
  let current: Leading | undefined;
  registerGauges(registry, STATE_GAUGES, () => current && stateOf(current));
  registerGauges(registry, MAINTENANCE_GAUGES, () => {
    const requests = current?.cache(maintenanceRequestSource);
    return requests?.listed ? [...requests.values()] : undefined;
  });
  return {
    async run(leading) {
      const policies = leading.cache(policySource);
      const forgetDeleted = (): void => operations.keepPolicies((name) => policies.get(name) !== undefined);
      policies.onChange((name, now) => (now ? operations.addPolicy(name) : forgetDeleted()));
      leading.cache(nodeRebootSource).onChange((_name, now, before) => {
        const change = changeOf(now, before);
        if (change) for (const entry of endedWork(change)) operations.count(entry, change.now.status?.history ?? []);
      });
      current = leading;
      await policies.untilListed();
      if (policies.listed) forgetDeleted();
      await untilAborted(leading.term.signal);
      current = undefined;
    },
  };
}
