import type { WaitReason } from '../../api/reboot-vocabulary.js';
import { fleetOf, inTheEnd } from '../../decisions/forecast-fleet.js';
import { isIgnored } from '../../decisions/reboot/availability.js';
import { allocate } from '../../decisions/reboot/slots.js';
import { clusterFacts } from '../cluster-facts.js';
import { about, defineCheck, namesOf } from './check.js';

const SEE_TO_THEM = 'Bring back or unlock the nodes that "rekindle explain NODE" names.';

const OBSTACLES: readonly { cause: WaitReason; reason: string; message: string; advice: string }[] = [
  { cause: 'Budget', reason: 'SlotsHeld', message: 'No slot will come free for', advice: SEE_TO_THEM },
  {
    cause: 'Topology',
    reason: 'DomainHeld',
    message: 'Held up by an outage in another failure domain',
    advice: SEE_TO_THEM,
  },
  {
    ...{ cause: 'MaxNotReady', reason: 'TooManyDown', message: 'Held up because too many nodes are down' },
    advice: 'Bring them back, delete their Nodes, or raise maxNotReady.',
  },
  {
    ...{
      cause: 'ControlPlane',
      reason: 'QuorumMemberDown',
      message: 'Held up because another control-plane or etcd node is down',
    },
    advice: 'Bring that member back, or delete its Node. "rekindle status" shows it.',
  },
];

/** Asks the controller's rules whether each healthy node could go, once all that time alone can end has ended. */
export const slotsCheck = defineCheck({
  subject: 'slots',
  needs: ['nodes', 'records', 'policies', 'remediations'],
  find(objects, now) {
    if (objects.policies.length === 0) return undefined;
    const { policies, nodes } = clusterFacts(objects);
    const all = nodes.map((facts) => {
      const { work, failure } = facts.status;
      return inTheEnd({ facts, workEnd: work && !failure ? now : undefined }, now);
    });
    const ignored = new Set(namesOf(nodes.filter(({ node }) => isIgnored(node))));
    const waiting = all.filter(({ name, undisturbed }) => undisturbed && !ignored.has(name));
    const byName = new Map(policies.map((policy) => [policy.name, policy]));
    const { refused } = allocate({ waiting, policies: byName, startable: new Set() }, fleetOf(all));
    return OBSTACLES.flatMap(({ cause, ...words }) =>
      about(
        [...refused].flatMap(([name, causes]) => (causes.some(({ reason }) => reason === cause) ? name : [])),
        { severity: 'Fault', ...words },
      ),
    );
  },
});
