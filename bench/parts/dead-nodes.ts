import { readFileSync, statSync, utimesSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import pLimit from 'p-limit';
import { nodes, pods } from '../../src/api/builtin.js';
import { remediations } from '../../src/api/fencing-vocabulary.js';
import { DEFAULT_NAMESPACE } from '../../src/api/install.js';
import type { Remediation } from '../../src/api/remediation.js';
import { leases } from '../../src/kube/lease.js';
import { list } from '../../src/kube/list.js';
import { findSystemProgram } from '../../src/lab/install/system-packages.js';
import type { Lab } from '../../src/lab/lab.js';
import { run } from '../../src/lab/programs.js';
import { childController } from '../../src/utils/abort.js';
import { HOUR, SECOND } from '../../src/utils/duration.js';
import { toMicroTimestamp } from '../../src/utils/timestamp.js';
import { follow } from './follow.js';

/** A real agent of the common library. Its machine is a file. */
const AGENT = 'fence_dummy';
const POWER_WAIT_SECONDS = '2';
const PARALLEL_DELETES = 16;

export interface Work {
  readonly nodes: number;
  readonly pods: number;
  /** The pods are spread over these. */
  readonly namespaces: readonly string[];
  readonly strategy: 'ResourceDeletion' | 'OutOfServiceTaint';
}

/** Releases one node's pods. */
export type Release = (lab: Lab, node: string, work: Work) => Promise<unknown>;

const powerFile = (lab: Lab, node: string): string => lab.workspace.path(`power/${node}`);

export const byOperator: Release = (lab, name, { strategy }) => {
  const spec = {
    agent: AGENT,
    remediationStrategy: strategy,
    sharedparameters: { '--power-wait': POWER_WAIT_SECONDS },
    nodeparameters: { '--status-file': { [name]: powerFile(lab, name) } },
  };
  return lab.api.create(remediations, {
    metadata: { namespace: DEFAULT_NAMESPACE, name },
    spec: spec as unknown as Remediation['spec'],
  });
};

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

async function addDeadNode(lab: Lab, work: Work, batch: string): Promise<string> {
  const name = `dead-${++made}`;
  utimesSync(lab.workspace.write(`power/${name}`, 'on'), 0, 0);
  await lab.addNode(name, { ready: 'Unknown' });
  const spec = { holderIdentity: name, leaseDurationSeconds: 40, renewTime: toMicroTimestamp(Date.now() - HOUR) };
  await lab.api.create(leases, { metadata: { namespace: 'kube-node-lease', name }, spec });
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

/** Sets up long-dead nodes. Gives the time from the start of their release until their last pod is gone. */
export async function timeRelease(lab: Lab, work: Work, release: Release): Promise<number> {
  const batch = `batch-${made}`;
  const names = await pLimit(2).map(Array(work.nodes).keys(), () => addDeadNode(lab, work, batch));
  const watching = childController(lab.workspace.signal);
  const cache = await follow(lab, { resource: pods, query: { labelSelector: `batch=${batch}` } }, watching.signal);
  // The control plane is still busy with the new pods.
  await delay(2 * SECOND);
  let goneAt: number | undefined;
  cache.onChange(() => (goneAt ??= cache.size === 0 ? performance.now() : undefined));
  const start = performance.now();
  await Promise.all(names.map((name) => release(lab, name, work)));
  const end = await lab.waitFor('the pods to go', () => goneAt, { timeoutMs: 300 * SECOND });
  watching.abort();
  await Promise.all(names.map((name) => removeDeadNode(lab, name)));
  return end - start;
}
