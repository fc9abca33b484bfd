import { remediations } from '../../api/fencing-vocabulary.js';
import { maintenanceRequests } from '../../api/maintenance-vocabulary.js';
import { nodeReboots, rebootPolicies } from '../../api/reboot-resources.js';
import { NODE_LEASE } from '../../api/reboot-vocabulary.js';
import { controllerWarning } from '../../insight/controller-health.js';
import { outlook } from '../../insight/forecast.js';
import { invalidPolicyWarning } from '../../insight/overview.js';
import { leases } from '../../kube/lease.js';
import { leaderLeases } from '../cluster/leader-leases.js';
import { inSession, listAll, listIfAllowed, report } from '../cluster/session.js';
import { nodesWithLabels } from '../cluster/targets.js';
import { leftByRuns } from '../maintain/requests.js';
import { warn } from '../output.js';
import type { ForecastFlags } from './command.js';
import { timeline } from './timeline.js';

export function showForecast(flags: ForecastFlags): Promise<void> {
  return inSession(flags, async (session) => {
    const { api, clock, output } = session;
    const [records, policies, nodes, chosen, leaders, fences, nodeLeases, requests] = await Promise.all([
      listAll(api, nodeReboots),
      listAll(api, rebootPolicies),
      nodesWithLabels(api, undefined),
      flags.selector === undefined ? undefined : nodesWithLabels(api, flags.selector),
      leaderLeases(session),
      listIfAllowed(api, remediations),
      listIfAllowed(api, leases, { namespace: NODE_LEASE.namespace }),
      listIfAllowed(api, maintenanceRequests),
    ]);
    const now = clock.now();
    for (const warning of [controllerWarning(leaders, now), ...policies.map(invalidPolicyWarning)]) {
      if (warning) warn(warning);
    }
    // All nodes queue together, so the selector only chooses what is shown.
    const objects = { records, policies, nodes, remediations: fences, leases: nodeLeases };
    const whole = outlook(objects, now, leftByRuns(requests ?? []));
    const names = new Set((chosen ?? nodes).map(({ metadata }) => metadata.name));
    const isChosen = ({ name }: { readonly name: string }): boolean => names.has(name);
    const shown = {
      ...whole,
      ...{ nodes: whole.nodes.filter(isChosen), blocked: whole.blocked.filter(isChosen) },
      ...{ upcoming: whole.upcoming?.filter(isChosen), late: whole.late?.filter(isChosen) },
    };
    await report(session, shown, (width) => timeline(shown, { now, width, all: flags.all ?? output === 'wide' }));
  });
}
