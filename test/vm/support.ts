import { afterAll, beforeAll, expect } from '@jest/globals';
import { pods } from '../../src/api/builtin.js';
import { DEFAULT_NAMESPACE } from '../../src/api/install.js';
import { nodeReboots } from '../../src/api/reboot-resources.js';
import { list } from '../../src/kube/list.js';
import type { Lab } from '../../src/lab/lab.js';
import { messageOf } from '../../src/utils/errors.js';
import { CHART, helm } from '../e2e/support/helm.js';
import { Image, imageValues } from '../rigs/nodes/images.js';
import { startGuests } from '../rigs/vm/cluster.js';
import type { Guest } from '../rigs/vm/guest.js';

export let lab: Lab;
export let guest: Guest;

export function useGuest() {
  beforeAll(async () => {
    const cluster = await startGuests(1);
    lab = cluster.lab;
    [guest] = cluster.guests;
  });
  afterAll(() => lab?.stop());
}

export function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  return lab.eventually(check, { timeoutMs: 480_000, signal: guest.broken });
}

export const agentPods = () => list(lab.api, pods, { labelSelector: 'app.kubernetes.io/component=agent' });

/** Installs or upgrades the chart, and waits for the agent. The controller and its webhook stay out of the guest. */
export async function deployAgent(agent: object) {
  const values = { image: imageValues(Image.agent), controller: { replicas: 0 }, webhook: { enabled: false }, agent };
  const namespace = `--namespace=${DEFAULT_NAMESPACE}`;
  const install = ['upgrade', '--install', 'rekindle', CHART, namespace, '--create-namespace'];
  await helm(install, { kubeconfig: lab.kubeconfig, values });
  await lab.kubectl(['rollout', 'status', 'daemonset', namespace, '--timeout=8m']);
}

export const status = async () => (await lab.api.get(nodeReboots, { name: guest.name }))?.status ?? {};

/** Waits until the work that `start` leads to has ended or failed, and tells how. */
export async function outcomeOf(start: () => Promise<unknown>) {
  const [boots, entries] = [guest.bootCount(), (await status()).history?.length ?? 0];
  await start();
  const ended = await eventually(async () => {
    const { history = [], work, agent, phase } = await status();
    expect(history.length).toBeGreaterThan(entries);
    // Until the agent has looked again, more work may follow.
    if (phase !== 'Failed') expect({ phase, work, due: agent?.due }).toEqual({ phase: 'Idle', due: false });
    return history.slice(entries);
  });
  return { reboots: guest.bootCount() - boots, history: ended.map(({ type, outcome }) => `${type} ${outcome}`) };
}

export async function guestState() {
  const parts = [
    lab.kubectl(['get', 'nodes,pods', '-A', '--output=wide']),
    lab.kubectl(['get', 'nodereboots', '--output=yaml']),
    lab.kubectl(['logs', `--namespace=${DEFAULT_NAMESPACE}`, 'daemonset/rekindle-agent', '--request-timeout=20s']),
    guest.run('journalctl --lines=40 --no-pager'),
  ];
  return [...(await Promise.all(parts.map((part) => part.catch(messageOf)))), guest.log(), ''].join('\n');
}
