import { expect } from '@jest/globals';
import { nodeReboots, rebootPolicies } from '../../../src/api/reboot-resources.js';
import { leases } from '../../../src/kube/lease.js';
import type { Lab } from '../../../src/lab/lab.js';
import type { MachineOptions } from '../../../src/lab/machine/machine.js';

/** Shorthands for tests of planned reboots. Each test has a pool of its own, with a policy of the same name. */
export function reboots(lab: Lab) {
  const status = async (name: string) => (await lab.api.get(nodeReboots, { name }))?.status ?? {};
  const policyStatus = async (name: string) => (await lab.api.get(rebootPolicies, { name }))?.status ?? {};
  const reasons = async (name: string) => (await status(name)).waitingFor?.map(({ reason }) => reason) ?? [];
  const lease = (node: string) => lab.api.get(leases, { namespace: 'medik8s-leases', name: `node-${node}` });
  const policy = (name: string, spec: object = {}) =>
    lab.apply({
      apiVersion: 'rekindle.dev/v1alpha1',
      kind: 'RebootPolicy',
      metadata: { name },
      spec: { nodeSelector: { matchLabels: { pool: name } }, ...spec },
    });

  return {
    status,
    policyStatus,
    reasons,
    lease,
    policy,
    /** Machines `<pool>-0`, `<pool>-1` and so on, whose agents have reported. */
    async pool(name: string, size: number, spec: object = {}, options: MachineOptions = {}) {
      await policy(name, spec);
      const add = async (_: unknown, index: number) => {
        const labels = { pool: name, ...options.labels };
        const machine = await lab.addMachine(`${name}-${index}`, { agent: true, bootMs: 300, ...options, labels });
        await lab.waitFor(`a report from ${machine.name}`, async () => (await status(machine.name)).agent);
        return machine;
      };
      return Promise.all(Array.from({ length: size }, add));
    },
    until: (name: string, expected: Record<string, unknown>) =>
      lab.eventually(async () => {
        const found = await status(name);
        expect(found).toMatchObject(expected);
        return found;
      }),
    /** Gives the message of that reason. */
    untilWaiting: (name: string, reason: string) =>
      lab.eventually(async () => {
        const { waitingFor = [] } = await status(name);
        expect(waitingFor).toContainEqual(expect.objectContaining({ reason }));
        return waitingFor.find((cause) => cause.reason === reason)!.message;
      }),
    /** Idle after a successful piece of work. */
    untilDone: (name: string) =>
      lab.eventually(async () => {
        const found = await status(name);
        expect([found.phase, found.work, found.history?.at(-1)?.outcome]).toEqual(['Idle', undefined, 'Succeeded']);
        return found;
      }),
    setSpec: (name: string, spec: object) => lab.api.patch(nodeReboots, { name }, { spec }),
    /** Nothing of ours is left on the Node or beside it. */
    untilUnmarked: (name: string) =>
      lab.eventually(async () => {
        const { metadata, spec } = await lab.node(name);
        const ours = /rekindle|autoscaler|karpenter|reboot-required|in-progress/;
        expect(Object.keys(metadata.annotations ?? {}).filter((key) => ours.test(key))).toEqual([]);
        const taints = spec?.taints?.filter(({ key }) => key !== 'node.kubernetes.io/not-ready') ?? [];
        expect([spec?.unschedulable, taints]).toEqual([undefined, []]);
        expect(await lease(name)).toBeUndefined();
        expect((await lab.api.get(nodeReboots, { name }))?.metadata.finalizers).toBeUndefined();
      }),
  };
}

export const ONE_REBOOT = ['reboot-command', 'boot'];

/** A schedule that is closed for the next hours. */
export function closedSchedule() {
  const hour = (later: number) => `${(new Date().getUTCHours() + later) % 24}:00`;
  return { windows: [{ start: hour(6), end: hour(7) }] };
}
