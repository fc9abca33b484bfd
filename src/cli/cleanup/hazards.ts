import type { Node } from '../../api/builtin.js';
import type { NodeReboot } from '../../api/node-reboot.js';
import { bootIdOf, isReady } from '../../api/node.js';
import { mayBeOff, targetNodeName } from '../../api/remediation-state.js';
import type { Remediation } from '../../api/remediation.js';
import { workUnderOrder } from '../../insight/work-state.js';
import { keyOf } from '../../utils/kube-object.js';

/** Without the controller, nobody would switch this machine on. */
export function powerHazard(remediation: Remediation, nodeOf: (name: string) => Node | undefined): string | undefined {
  if (!mayBeOff(remediation)) return undefined;
  const name = targetNodeName(remediation) ?? remediation.metadata.name;
  const node = nodeOf(name);
  const isOwed = remediation.status?.fencing?.switched?.some(({ restore }) => restore === 'Owed');
  // We gave up, and somebody else has switched it on since. While we still try, Ready may be out of date.
  if (!isOwed && node && isReady(node)) return undefined;
  return `${name} may be switched off (remediation ${keyOf(remediation.metadata)})`;
}

function hasResult({ status: { agent, order } = {} }: NodeReboot): boolean {
  return agent?.claim?.result !== undefined && agent.claim.orderId === order?.id;
}

/** Without its cordon, this node would get pods just as it goes down. */
export function orderHazard(record: NodeReboot, node: Node | undefined): string | undefined {
  const work = workUnderOrder(record);
  if (!node || !work || work.maintenance) return undefined;
  const isBack = isReady(node) && bootIdOf(node) !== work.bootId;
  return hasResult(record) || isBack ? undefined : `${record.metadata.name} is carrying out an order`;
}
