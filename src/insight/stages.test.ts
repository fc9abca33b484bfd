import { expect, it } from '@jest/globals';
import { NOON } from '../../test/support/reboot-facts.js';
import { StagedCluster } from '../../test/support/staged-cluster.js';
import { HOUR } from '../utils/duration.js';
import { stagesCheck } from './checks/stages.js';
import { outlook } from './forecast.js';
import { stageSummaries } from './stages.js';

const after = (policy: string) => ({ after: [{ policy, soak: '24h' }] });
const CHAIN = { z: {}, m: after('z'), a: after('m') };
const inHours = (time: string | undefined) => time && Math.round(((Date.parse(time) - NOON) / HOUR) * 6) / 6;

/** Node `z1` follows policy `z`. */
function staged(specs: Record<string, object>, names: string[]) {
  const cluster = new StagedCluster(specs, names);
  const all = [...cluster.nodes.values()];
  for (const node of all) node.labels = { pool: node.name[0] };
  const objects = () => ({
    policies: Object.entries(specs).map(([name, spec]) => ({
      metadata: { name },
      spec: { ...spec, nodeSelector: { matchLabels: { pool: name } } },
    })),
    nodes: all.map(({ node }) => node),
    records: all.map(({ name, spec, status }) => ({ metadata: { name }, spec, status })),
  });
  return { cluster, objects };
}

it('forecasts three stages in their order, and as they then come', () => {
  const { cluster, objects } = staged(CHAIN, ['z1', 'm1', 'a1']);
  cluster.patchAll();
  cluster.settle();
  const { policies, nodes, blocked } = outlook(objects(), cluster.now);
  expect([policies.map(({ name }) => name), blocked]).toEqual([['z', 'm', 'a'], []]);
  cluster.runUntil(50);
  const [m, a] = ['m1', 'a1'].map((name) => expect.closeTo(cluster.node(name).orders[0]));
  expect(nodes.map(({ name, start, soakEndsAt }) => [name, inHours(start), inHours(soakEndsAt)])).toEqual([
    ['z1', 0, undefined],
    ['m1', m, m],
    ['a1', a, a],
  ]);
});

it('has no estimate behind a canary that has none', () => {
  const { cluster, objects } = staged(CHAIN, ['z1', 'm1', 'a1']);
  cluster.node('z1').spec = { hold: true };
  cluster.patchAll();
  cluster.settle();
  const { nodes, blocked } = outlook(objects(), cluster.now);
  expect([nodes, blocked.map(({ name, reason }) => `${name} ${reason}`)]).toEqual([
    [],
    ['z1 Held', 'm1 StageBlocked', 'a1 Stage'],
  ]);
  const { policies, records } = objects();
  expect(stageSummaries(policies, records)).toMatchObject([
    { policy: 'm', waiting: 1, cause: { reason: 'StageBlocked' } },
    { policy: 'a', waiting: 1, cause: { reason: 'Stage' } },
  ]);
});

const MISTAKES = { a: after('x'), b: after('e'), e: {}, c: after('d'), d: after('c') };

it('checks for a missing, an empty and a circular stage before anything is due', () => {
  const { cluster, objects } = staged(MISTAKES, ['a1', 'b1', 'c1', 'd1']);
  expect(stagesCheck.find(objects(), cluster.now)).toMatchObject([
    { reason: 'StageMissing', names: ['x'] },
    { reason: 'StageEmpty', names: ['e'] },
    { reason: 'StageCircle', names: ['c', 'd'] },
  ]);
  expect(stagesCheck.find(staged(CHAIN, ['z1', 'm1']).objects(), NOON)).toEqual([]);
});
