import { nodes, pods } from '../../../../src/api/builtin.js';
import { findCondition } from '../../../../src/api/conditions.js';
import { FencingCondition, remediations } from '../../../../src/api/fencing-vocabulary.js';
import type { NodeReboot } from '../../../../src/api/node-reboot.js';
import { nodeReboots } from '../../../../src/api/reboot-resources.js';
import type { Remediation } from '../../../../src/api/remediation.js';
import { keyOf } from '../../../../src/utils/kube-object.js';
import { type FenceRecord, FenceRecords } from '../../safety/fence-records.js';
import { EVICTING_TAINTS, FencingRules } from '../../safety/fencing-rules.js';
import type { Author } from '../../safety/history.js';
import type { Stage } from './stage.js';

/**
 * S1 for the boot that is fenced. It has no excuse, and a machine that hangs could still wake up.
 * An order that is newer than the author's last read is another fence's. `FencingRules` still judges such a release.
 */
function judge({ world, machines }: Stage, node: string, what: string, author: Author): void {
  const { orderedAt = Infinity, bootId = '' } = machines.get(node) ?? {};
  if (orderedAt < author.readSince) world.violate('S1', `${what} while ${node} was still in the fenced ${bootId}`);
}

/** The kubelet of a later boot was back before the order, and since then nothing has shown that boot or a renewal. */
function isNextBootUnseen({ world: { store }, machines }: Stage, node: string, { readSince }: Author): boolean {
  const { liveBoot, kubelet, outages = [] } = machines.get(node) ?? {};
  const revisions = store.log(nodeReboots).filter(({ key }) => key === node);
  const idOf = (reboot: NodeReboot | undefined): string | undefined => reboot?.status?.watchdog?.order?.id;
  const orderedAt = revisions.findLast(({ now, before }) => idOf(now) && idOf(now) !== idOf(before))?.at ?? -Infinity;
  const isReported = revisions.some(({ now, at }) => {
    const agent = now?.status?.agent;
    return at < readSince && (agent?.bootId === liveBoot || agent?.watchdog?.bootId === liveBoot);
  });
  const heardAt = Math.max(outages.at(-1)?.kubeletBackAt ?? Infinity, kubelet?.lastRenewalBefore(readSince) ?? 0);
  return !isReported && heardAt <= orderedAt;
}

/** S4. It also tells the machines of their orders. */
function watchOrders({ world, machines }: Stage, records: FenceRecords): void {
  const { store } = world;
  const boots = new Map<FenceRecord, string>();
  const wasAtWork = ({ name, uid }: FenceRecord, since: number): boolean => {
    const { metadata } = store.log(remediations).find((revision) => revision.metadata.uid === uid) ?? {};
    const states = store.statesSince(remediations, keyOf(metadata ?? { name }), since);
    return states.some((one) => one?.metadata.uid === uid && one.status?.fencing?.phase === 'PoweringOff');
  };
  store.listen(nodeReboots, ({ key, now, before, author }) => {
    const [old, order] = [before, now].map((one) => one?.status?.watchdog?.order);
    const machine = machines.get(key);
    if (!order || !machine || order.id === old?.id) return;
    world.count('fence orders');
    if (machine.liveBoot === order.bootId) machine.orderedAt ??= world.now;
    const atWork = records.ofNode(key).filter((record) => wasAtWork(record, author.readSince));
    const isSecond = (record: FenceRecord): boolean => (boots.get(record) ?? order.bootId) !== order.bootId;
    if (atWork.every(isSecond)) world.violate('S4', `${key} got an order for which no remediation had a reset left`);
    for (const record of atWork.length === 1 ? atWork : []) boots.set(record, order.bootId);
    world.onMoment(key, 'order');
  });
}

function countOutcome({ world }: Stage, now: Remediation, before: Remediation | undefined): void {
  const [was, is] = [before, now].map((one) => findCondition(one?.status?.conditions, FencingCondition.succeeded));
  if (!is || is.status === 'Unknown' || is.status === was?.status) return;
  const by = now.metadata.ownerReferences ? 'a HealthPolicy' : 'hand';
  const release = now.status?.fencing?.level ? 'released by the fallback' : 'released';
  const failure = is.reason === 'NodeStillRunning' ? 'called off' : is.reason;
  world.count(`fences by ${by}: ${is.status === 'True' ? release : failure}`);
}

/** S1 and S4 for fences by watchdog. The checks of every other fence hold too, and cover the next boot. */
export function watchReleases(stage: Stage): void {
  const { world } = stage;
  const { store } = world;
  store.listen(pods, ({ key, before, author }) => {
    if (author.role !== 'controller' || author.verb !== 'delete') return;
    world.count('pods released');
    judge(stage, before?.spec?.nodeName ?? '', `pod ${key} was force-deleted`, author);
  });
  store.listen(nodes, ({ key, now, before, author }) => {
    const [was, is] = [before, now].map((node) =>
      node?.spec?.taints?.filter((one) => EVICTING_TAINTS.includes(one.key)),
    );
    if ((is?.length ?? 0) > (was?.length ?? 0)) judge(stage, key, 'a NoExecute taint was added', author);
  });
  const records = new FenceRecords(world, (_remediation, node) => node);
  const rules = new FencingRules(world, records);
  watchOrders(stage, records);
  store.listen(remediations, ({ now, before, metadata, author }) => {
    const [state, old] = [now?.status?.fencing, before?.status?.fencing];
    const record = records.all().find(({ uid }) => uid === metadata.uid);
    if (!now || !state || !record) return;
    if (state.proof === 'Watchdog' && !old?.proof) {
      judge(stage, record.node, `${record.name} took the reset for done`, author);
      rules.reportedOff(record);
      record.missesNextBoot = isNextBootUnseen(stage, record.node, author);
    }
    countOutcome(stage, now, before);
  });
}
