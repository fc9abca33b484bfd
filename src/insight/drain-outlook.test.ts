import { expect, it } from '@jest/globals';
import { budgetOf, ownedBy, readyPod, TOLERANT } from '../../test/support/drain-facts.js';
import { at, nodeOf, NOON, policyOf } from '../../test/support/reboot-facts.js';
import { drainOutlook, strictBudgets } from './drain-outlook.js';

it.each([
  { limit: { minAvailable: 1 }, pods: 1, want: [{ surgeHelps: true }] },
  { limit: { minAvailable: 1 }, pods: 2, want: [] },
  { limit: { minAvailable: 3 }, pods: 1, want: [{ surgeHelps: false }] },
  { limit: { minAvailable: '50%' }, pods: 1, want: [{ surgeHelps: true }] },
  { limit: { minAvailable: '100%' }, pods: 4, want: [{ surgeHelps: false }] },
  { limit: { maxUnavailable: 0 }, pods: 4, want: [{ surgeHelps: false, remedy: 'Loosen the budget' }] },
  { limit: { maxUnavailable: '1%' }, pods: 1, want: [] },
  { limit: { maxUnavailable: 0 }, pods: 0, want: [] },
])('finds whether $limit over $pods pods never allows a disruption', ({ limit, pods, want }) => {
  expect(strictBudgets([budgetOf(limit, { expectedPods: pods, currentHealthy: 0 })])).toMatchObject(want);
});

const web = readyPod('web', ownedBy('ReplicaSet'));
const strict = budgetOf({ minAvailable: 1 });
const LONGHORN = { 'longhorn.io/component': 'instance-manager' };
const roomy = budgetOf({ minAvailable: 2 }, { expectedPods: 3, disruptionsAllowed: 1 });

it.each([
  { name: 'a budget with room', budgets: [roomy], want: [] },
  {
    name: 'a budget over one replica',
    budgets: [strict],
    want: [/^PodDisruptionBudget default\/web never .*\(minAvailable: 1, with 1 pod\).*default\/web\. Add a replica/],
  },
  { name: 'the same with surge', budgets: [strict], drain: { surge: true }, want: [/drain.surge will try/] },
  { name: 'the same outside podSelector', budgets: [strict], drain: { podSelector: 'app!=web' }, want: [] },
  { name: "a DaemonSet's budget", pods: [readyPod('web', ownedBy('DaemonSet'))], budgets: [strict], want: [] },
  { name: "another namespace's budget", budgets: [budgetOf({ minAvailable: 1 }, {}, { namespace: 'b' })], want: [] },
  {
    name: "KubeVirt's budget",
    budgets: [budgetOf({ minAvailable: 1 }, {}, { name: 'kubevirt-disruption-budget-x' })],
    want: [],
  },
  {
    name: "Longhorn's budget",
    pods: [readyPod('instance-manager', { labels: LONGHORN })],
    budgets: [budgetOf({ minAvailable: 1, selector: { matchLabels: LONGHORN } })],
    want: [/Its Longhorn manager may lift it during the drain$/],
  },
  { name: 'a spent budget', budgets: [budgetOf({ minAvailable: 2 }, { expectedPods: 3 })], want: [/disruption now/] },
  { name: 'two budgets', budgets: [roomy, roomy], want: [/more than one/] },
  {
    name: 'two pods that come back',
    pods: ['a', 'b'].map((name) => readyPod(name, { spec: TOLERANT })),
    budgets: [roomy],
    want: [/default\/a, default\/b may come back/],
  },
  {
    name: 'a pod that does not end',
    pods: [readyPod('web', { deletionTimestamp: at(-60_000) })],
    want: [/finalizers/],
  },
  {
    name: 'a long grace period',
    pods: [readyPod('web', { spec: { terminationGracePeriodSeconds: 3600 } })],
    want: [/longer to stop than drain.timeout \(30m\)/],
  },
  { name: 'a job to wait for', drain: { waitForPods: { selectors: ['app=web'] } }, want: [/lets pod default\/web/] },
])('the outlook for $name', ({ pods = [web], budgets = [], drain, want }) => {
  const risks = drainOutlook({ node: nodeOf('a'), policy: policyOf({ drain }), pods, budgets }, NOON);
  expect(risks.map(({ message }) => message)).toEqual(want.map((pattern) => expect.stringMatching(pattern)));
});
