import type { Node } from '../api/builtin.js';
import { PHASES } from '../api/reboot-vocabulary.js';
import type { Remediation } from '../api/remediation.js';
import { isLeftOff } from '../decisions/fencing/left-off.js';
import { readOutcome } from '../decisions/fencing/status.js';
import { isCalledOff } from './fence-summary.js';
import type { HealthSummary } from './health.js';

/** The word that people see for a node. It is the phase, unless that would hide a trouble. */
export const NODE_STATES = [...PHASES, 'FenceFailed', 'Off', 'Down', 'Silent', 'Ill', 'NoAgent'] as const;
export type NodeState = (typeof NODE_STATES)[number];

export const LEFT_OFF = 'A fence could not switch the machine on again. Do that by hand.';

interface StateFacts {
  readonly phase: NodeState;
  readonly isDown: boolean;
  readonly hasAgent: boolean;
  readonly health?: HealthSummary['state'];
  /** Those of the present outage. */
  readonly remediations: readonly Remediation[];
  readonly node?: Node;
}

function hasFailed(remediation: Remediation): boolean {
  return readOutcome(remediation.status).failure !== undefined && !isCalledOff(remediation);
}

/** Not for the moment between the `off` and the `on` of a fence that goes well. */
function keepsMachineOff({ status }: Remediation): boolean {
  const { phase, method, proof, failures, switched = [] } = status?.fencing ?? {};
  const hasEnded = phase === 'Finished' || (phase === 'PoweringOn' && !!failures);
  if (!hasEnded) return false;
  if (proof === 'Person') return true;
  return method !== 'Fabric' && switched.some(({ power, wrongMachine }) => power === 'Off' && !wrongMachine);
}

function isOff(remediations: readonly Remediation[], node: Node | undefined): boolean {
  return remediations.some(keepsMachineOff) || (node !== undefined && isLeftOff(node));
}

export function stateOf({ phase, isDown, hasAgent, health, remediations, node }: StateFacts): NodeState {
  const isOut = isDown || phase === 'Fencing';
  // A later remediation, such as a person's confirmation, may have taken over.
  if (isOut && phase !== 'Maintenance' && remediations.length > 0 && remediations.every(hasFailed))
    return 'FenceFailed';
  // A node that was switched off stays Ready for a while.
  if ((isOut || health === 'Silent') && isOff(remediations, node)) return 'Off';
  if (phase !== 'Idle' && phase !== 'Pending') return phase;
  if (isDown) return 'Down';
  if (health === 'Silent' || health === 'Ill') return health;
  return hasAgent ? phase : 'NoAgent';
}
