import { type Node, nodes } from '../../../../src/api/builtin.js';
import type { NodeReboot } from '../../../../src/api/node-reboot.js';
import type { RebootPolicy } from '../../../../src/api/reboot-policy.js';
import { nodeReboots, rebootPolicies } from '../../../../src/api/reboot-resources.js';
import { GATE_PREFIX, MARKS_ANNOTATION } from '../../../../src/api/reboot-vocabulary.js';
import { SECOND } from '../../../../src/utils/duration.js';
import type { Random } from '../../random.js';
import type { World } from './world.js';

const KEYS = ['before', 'after', 'both'].map((name) => GATE_PREFIX + name);

export function randomGates(random: Random): NonNullable<RebootPolicy['spec']>['gates'] {
  const [before, after] = random.chance(0.5) ? ['both', 'both'] : ['before', 'after'];
  return { beforeDrain: [before], afterBoot: [after], timeout: random.maybe(0.5, '20s'), undo: random.chance(0.7) };
}

/** Such as `id/beforeDrain`, while the gate waits. */
function question(node: Node | undefined, key: string): string | undefined {
  const notes = node?.metadata.annotations;
  if (notes?.[key] !== 'waiting') return undefined;
  const marks = JSON.parse(notes[MARKS_ANNOTATION] ?? '{}') as { annotations?: Record<string, { round?: string }> };
  return marks.annotations?.[key]?.round;
}

/** The user has given the work up, and with it its gates. */
function isAbandoned({ store }: World, before: NodeReboot, now: NodeReboot | undefined): boolean {
  const { metadata, spec, status } = before;
  const isUnlocked = (spec?.unlockedAt ?? '') >= (status?.work?.startedAt ?? '');
  const isNodeGone = store.get(nodes, metadata.name)?.metadata.uid !== metadata.ownerReferences?.[0]?.uid;
  return now?.metadata.uid !== metadata.uid || isUnlocked || isNodeGone;
}

/** S6, for what a keeper sets: under `gates.undo`, work that has asked `beforeDrain` ends only once `afterBoot` is done. */
function watchPairs(world: World): (node: string, round: string, isDone: boolean) => void {
  const { store } = world;
  const owed = new Set<string>();
  store.listen(nodeReboots, ({ key, before, now }) => {
    if (!before?.status?.work || now?.status?.work || !owed.delete(key) || isAbandoned(world, before, now)) return;
    world.violate('S6', `the work on ${key} ended, and no afterBoot gate followed its beforeDrain`);
  });
  return (node, round, isDone) => {
    const work = store.get(nodeReboots, node)?.status?.work;
    if (!work || !round.startsWith(`${work.id}/`)) return;
    const policy = store.log(rebootPolicies).find(({ key }) => key === work.policy)?.now;
    if (round.endsWith('/beforeDrain') && policy?.spec?.gates?.undo) owed.add(node);
    if (round.endsWith('/afterBoot') && isDone && owed.delete(node) && work.result) world.count('gates: undone');
  };
}

/** Plays whoever the policy's gates wait for. In a storm they may fail, or take longer than they are given. */
export function keepGates(world: World): void {
  const { store, random } = world;
  const tell = watchPairs(world);
  const answer = (name: string, key: string, round: string): void => {
    if (question(store.get(nodes, name), key) !== round) return;
    const value = world.isStormy && random.chance(0.15) ? 'failed' : 'done';
    const set = (text: string): unknown => store.patch(nodes, { name }, { metadata: { annotations: { [key]: text } } });
    world.count(`gates: ${value}`);
    tell(name, round, value === 'done');
    set(value);
    if (value === 'done' || random.chance(0.5)) return;
    // A person asks again.
    world.within(SECOND, 30 * SECOND, () => {
      if (store.get(nodes, name)?.metadata.annotations?.[key] === 'failed') set('waiting');
    });
  };
  store.listen(nodes, ({ now, before, key: name }) => {
    for (const key of KEYS) {
      const round = question(now, key);
      if (round === undefined || round === question(before, key)) continue;
      tell(name, round, false);
      world.within(10, (world.isStormy && random.chance(0.2) ? 60 : 15) * SECOND, () => answer(name, key, round));
    }
  });
}
