import { changeOf, endedWork } from '../../decisions/notices/change.js';
import { untilAborted } from '../../utils/abort.js';
import type { Controller, Environment, Leading } from '../context.js';
import { remediationSource } from '../fencing/sources.js';
import { nodeRebootSource, policySource } from '../reboot/sources.js';
import { registerGauges } from './gauges.js';
import { OperationMetrics } from './operations.js';
import { type State, STATE_GAUGES } from './state.js';

function stateOf(leading: Leading): State {
  const { nodes } = leading;
  const nodeReboots = leading.cache(nodeRebootSource);
  const policies = leading.cache(policySource);
  const caches = { nodes, nodereboots: nodeReboots, rebootpolicies: policies };
  const watches = Object.entries({ ...caches, fenceagentsremediations: leading.cache(remediationSource) }).map(
    ([resource, { problem }]) => ({ resource, up: problem === undefined }),
  );
  // Half a picture would show as a dip to zero.
  if (!Object.values(caches).every(({ listed }) => listed)) return { nodeReboots: [], policies: [], watches };
  return {
    nodeReboots: [...nodeReboots.values()].filter(({ metadata }) => nodes.get(metadata.name)),
    policies: [...policies.values()],
    watches,
  };
}

/** The metrics of planned work, taken from what the reboot controller has stored. A standby shows no state. */
export function metricsController({ registry }: Environment): Controller {
  const operations = new OperationMetrics(registry);
  let current: Leading | undefined;
  registerGauges(registry, STATE_GAUGES, () => current && stateOf(current));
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
