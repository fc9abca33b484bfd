import { readFileSync, statSync, utimesSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import pLimit from 'p-limit';
import { nodes, pods } from '../../src/api/builtin.js';
import { remediations } from '../../src/api/fencing-vocabulary.js';
import { DEFAULT_NAMESPACE } from '../../src/api/install.js';
import type { Remediation } from '../../src/api/remediation.js';
import { list } from '../../src/kube/list.js';
import { follow } from '../../src/lab/follow.js';
import { findSystemProgram } from '../../src/lab/install/system-packages.js';
import type { Lab } from '../../src/lab/lab.js';
import { run } from '../../src/lab/programs.js';
import { childController } from '../../src/utils/abort.js';
import { SECOND } from '../../src/utils/duration.js';
import { addDeadStatefulSet, addOldLease, spareOf } from '../../test/rigs/dead-stateful-set.js';

/** A real agent of the common library. Its machine is a file. */
const AGENT = 'fence_dummy';
export const POWER_WAIT_SECONDS = '2';
const PARALLEL_DELETES = 16;
/** The control plane is still busy with the new pods, and its rate limits need to fill up again. */
const SETTLE_MS = 2 * SECOND;

export interface Work {
  readonly nodes: number;
  readonly pods: number;
  /** The pods are spread over these. */
  readonly namespaces: readonly string[];
  readonly strategy: 'ResourceDeletion' | 'OutOfServiceTaint';
}

/** Releases one node's pods. */
export type Release = (lab: Lab, node: string, work: Pick<Work, 'strategy'>) => Promise<unknown>;

export const powerFile = (lab: Lab, node: string): string => lab.workspace.path(`power/${node}`);

export function dummySpec(lab: Lab, names: readonly string[], remediationStrategy: Work['strategy']): object {
  return {
    ...{ agent: AGENT, remediationStrategy },
    sharedparameters: { '--power-wait': POWER_WAIT_SECONDS },
    nodeparameters: { '--status-file': Object.fromEntries(names.map((name) => [name, powerFile(lab, name)])) },
  };
}

export function createRemediation(lab: Lab, name: string, spec: object): Promise<unknown> {
  const metadata = { namespace: DEFAULT_NAMESPACE, name };
  return lab.api.create(remediations, { metadata, spec: spec as Remediation['spec'] });
}

export const byOperator: Release = (lab, name, { strategy }) =>
  createRemediation(lab, name, dummySpec(lab, [name], strategy));

/** The floor: the least that any safe fence must do. */
export const bare: Release = async (lab, name) => {
  for (const action of ['off', 'status']) {
    const input = `status_file=${powerFile(lab, name)}\npower_wait=${POWER_WAIT_SECONDS}\naction=${action}\n`;
    await run(findSystemProgram(AGENT) ?? AGENT, [], { input });
  }
  const found = await list(lab.api, pods, { fieldSelector: `spec.nodeName=${name}` });
  await pLimit(PARALLEL_DELETES).map(found, ({ metadata }) =>
    lab.api.delete(pods, metadata, { gracePeriodSeconds: 0 }),
  );
};

let made = 0;

/** A new name, whose machine is on. */
function nextMachine(lab: Lab): string {
  const name = `dead-${++made}`;
  utimesSync(lab.workspace.write(`power/${name}`, 'on'), 0, 0);
  return name;
}

/** Its pods get the label `batch`. Gives its name. */
export async function addDeadNode(lab: Lab, work: Pick<Work, 'pods' | 'namespaces'>, batch: string): Promise<string> {
  const name = nextMachine(lab);
  await lab.addNode(name, { ready: 'Unknown' });
  await addOldLease(lab, name);
  await pLimit(8).map(Array(work.pods).keys(), (index) => {
    const namespace = work.namespaces[index % work.namespaces.length];
    return lab.addPod(`${name}-${index}`, { namespace, node: name, labels: { batch } });
  });
  return name;
}

async function removeDeadNode(lab: Lab, name: string): Promise<void> {
  const ref = { namespace: DEFAULT_NAMESPACE, name };
  if (await lab.api.get(remediations, ref)) {
    const file = powerFile(lab, name);
    await lab.waitFor(
      `${name} to be switched and on again`,
      () => statSync(file).mtimeMs > 0 && readFileSync(file, 'utf8') === 'on',
    );
    await lab.waitFor(`the fence of ${name} to succeed`, () => lab.api.get(remediations, ref), {
      until: ({ status }) =>
        status?.conditions?.some(({ type, status: holds }) => type === 'Succeeded' && holds === 'True'),
    });
    await lab.api.delete(remediations, ref);
    await lab.waitFor(`the remediation of ${name} to go`, async () => !(await lab.api.get(remediations, ref)));
  }
  await lab.api.delete(nodes, { name });
}

/** Waits for `when`, and then gives the time from the call of `begin` until the last pod of `batch` is gone. */
export async function timeUntilGone(
  lab: Lab,
  batch: string,
  begin: () => unknown,
  when?: () => Promise<unknown>,
): Promise<number> {
  const watching = childController(lab.workspace.signal);
  const query = { labelSelector: `batch=${batch}`, metadataOnly: true };
  const cache = await follow(lab, { resource: pods, query }, watching.signal);
  await delay(SETTLE_MS);
  let goneAt: number | undefined;
  cache.onChange(() => (goneAt ??= cache.size === 0 ? performance.now() : undefined));
  await when?.();
  const start = performance.now();
  await begin();
  const end = await lab.waitFor('the pods to go', () => goneAt, { timeoutMs: 300 * SECOND });
  watching.abort();
  return end - start;
}

/** Sets up long-dead nodes. Gives the time from the start of their release until their last pod is gone. */
export async function timeRelease(lab: Lab, work: Work, release: Release): Promise<number> {
  const batch = `batch-${made}`;
  const names = await pLimit(2).map(Array(work.nodes).keys(), () => addDeadNode(lab, work, batch));
  const ms = await timeUntilGone(lab, batch, () => Promise.all(names.map((name) => release(lab, name, work))));
  await Promise.all(names.map((name) => removeDeadNode(lab, name)));
  return ms;
}

export interface Timing {
  readonly ms: number;
  /** How many replacements were deleted on their healthy node. Unset if the pods have none. */
  readonly deletedAgain?: number;
}

/** Sets up a long-dead node with a StatefulSet. Gives the time until the last replacement that stays is created. */
export async function timeReplacement(lab: Lab, replicas: number, release: Release): Promise<Timing> {
  const name = nextMachine(lab);
  const replacements = await addDeadStatefulSet(lab, name, { replicas, podManagementPolicy: 'Parallel' });
  await lab.setNodeReady(name, 'Unknown');
  await delay(SETTLE_MS);
  const start = performance.now();
  await release(lab, name, { strategy: 'OutOfServiceTaint' });
  const { lastCreatedAt, deletedAgain } = await replacements.outcome();
  await removeDeadNode(lab, name);
  await lab.kubectl(['delete', 'statefulset', name]);
  // The pods go in one request, since the garbage collector would take seconds.
  await lab.kubectl(['delete', '--raw', `/api/v1/namespaces/default/pods?labelSelector=app=${name}`]);
  await lab.waitFor(`the pods of ${name} to go`, async () => (await lab.podsOn(spareOf(name))).length === 0);
  lab.machines.get(spareOf(name))?.powerOff();
  await lab.api.delete(nodes, { name: spareOf(name) });
  return { ms: lastCreatedAt - start, deletedAgain: deletedAgain.length };
}
