import { nodes } from '../../../src/api/builtin.js';
import { remediations } from '../../../src/api/fencing-vocabulary.js';
import { DEFAULT_NAMESPACE } from '../../../src/api/install.js';
import { isReady } from '../../../src/api/node.js';
import { nodeReboots, rebootPolicies } from '../../../src/api/reboot-resources.js';
import { RESUME_ANNOTATION } from '../../../src/api/reboot-vocabulary.js';
import { targetNodeName } from '../../../src/api/remediation-state.js';
import { list } from '../../../src/kube/list.js';
import { MINUTE } from '../../../src/utils/duration.js';
import type { MergePatch } from '../../../src/utils/merge-patch.js';
import { toTimestamp } from '../../../src/utils/timestamp.js';
import type { Machine } from '../../../src/lab/machine/machine.js';
import { Random } from '../random.js';
import { BROKEN_SELECTOR } from '../safety/planned-rules.js';
import { POLICY, type Rig } from './rig.js';

type Deed = (machine: Machine) => unknown;

// The replay excuses a controller whose view is a little old. A policy stays spoilt for longer than that, but not for
// so long that little work is done.
const SPOILT = { forMs: 1.25 * MINUTE, everyMs: 6 * MINUTE };

/** The people and the health checker of the cluster, and the ways in which its machines fail. */
export class Users {
  readonly #rig: Rig;
  readonly #random: Random;
  /** The health checker has its own, because timing decides how many numbers it draws. */
  readonly #checkerRandom: Random;
  /** The health checker is to fence these. */
  readonly #sick = new Set<Machine>();
  #spoiltAt = -Infinity;
  #timesSpoilt = 0;

  constructor(rig: Rig, seed: number) {
    this.#rig = rig;
    this.#random = new Random(3 * seed + 1);
    this.#checkerRandom = new Random(3 * seed + 2);
    for (const machine of rig.machines) {
      machine.onEvent = (event) => {
        if (event !== 'power-off') return;
        machine.onRebootCommand = 'reboot';
        this.#sick.delete(machine);
        queueMicrotask(() => machine.heal());
      };
    }
  }

  /** Does one thing to the policy or to a machine that is well, and says what. */
  async act(): Promise<string | undefined> {
    if (Date.now() > this.#spoiltAt + SPOILT.everyMs) return this.#spoilPolicy();
    const random = this.#random;
    const request: Deed = ({ name }) =>
      this.#rig.lab.api.patch(nodeReboots, { name }, { spec: { request: { id: String(Date.now()) } } });
    const [what, deed] = random.pick<readonly [string, Deed]>([
      ...Array.from({ length: 8 }, () => ['a reboot is requested', request] as const),
      ...Array.from(
        { length: 3 },
        () => ['a machine is patched', (machine: Machine) => machine.requireReboot()] as const,
      ),
      ['a machine dies', (machine) => this.#fallSick(machine).crash()],
      ['a machine boots by itself', (machine) => machine.reset()],
      ['a machine is cut off', (machine) => this.#fallSick(machine).partition()],
      ['a reboot is to hang', (machine) => (machine.onRebootCommand = 'hang')],
      ['an agent is killed', ({ agent }) => agent.kill().then(() => agent.launch())],
    ]);
    const machine = random.pick(this.#rig.machines);
    if (
      machine.state !== 'running' ||
      this.#sick.has(machine) ||
      (machine.onRebootCommand === 'hang' && deed !== request)
    )
      return undefined;
    await deed(machine);
    return what;
  }

  /** Fences the sick, and ends what only a person can end. Gives what is not yet at rest. */
  async lookAfter(): Promise<string[]> {
    const { api } = this.#rig.lab;
    const policy = await api.get(rebootPolicies, POLICY);
    const isSpoilt = policy?.spec?.paused || policy?.spec?.blockers;
    if (isSpoilt && Date.now() > this.#spoiltAt + SPOILT.forMs)
      await this.#editPolicy({ paused: false, blockers: null });
    if (policy?.status?.haltedAt)
      await api.patch(rebootPolicies, POLICY, {
        metadata: { annotations: { [RESUME_ANNOTATION]: String(Date.now()) } },
      });
    const busy = [...(await this.#checkHealth()), ...(await this.#lookAtReboots())];
    return [
      ...busy,
      ...this.#rig.machines.filter((each) => each.state !== 'running' || each.needsReboot).map(({ name }) => name),
    ];
  }

  #fallSick(machine: Machine): Machine {
    this.#sick.add(machine);
    return machine;
  }

  async #spoilPolicy(): Promise<string> {
    const pauses = this.#timesSpoilt % 2 === 1;
    await this.#editPolicy(pauses ? { paused: true } : { blockers: { podSelectors: [BROKEN_SELECTOR] } });
    this.#spoiltAt = Date.now();
    this.#timesSpoilt++;
    return pauses ? 'the policy is paused' : 'the policy gets a broken selector';
  }

  #editPolicy(spec: MergePatch): Promise<unknown> {
    return this.#rig.lab.api.patch(rebootPolicies, POLICY, { spec });
  }

  async #checkHealth(): Promise<string[]> {
    const { lab, fenceSpec } = this.#rig;
    const ready = (await list(lab.api, nodes)).filter(isReady);
    const found = await list(lab.api, remediations);
    for (const remediation of found.filter(({ metadata }) => !metadata.ownerReferences)) {
      const { fencing } = remediation.status ?? {};
      const isBack = ready.some(
        ({ metadata, status }) => metadata.name === fencing?.nodeName && status?.nodeInfo?.bootID !== fencing.bootId,
      );
      const hasFailed = fencing?.phase === 'Finished' && !fencing.fencedAt;
      // Now and then it loses patience in the middle of a fence.
      if (isBack || hasFailed || this.#checkerRandom.chance(0.03))
        await lab.api.delete(remediations, remediation.metadata);
    }
    for (const { name } of this.#sick) {
      const spec = {
        ...fenceSpec,
        remediationStrategy: this.#checkerRandom.pick(['ResourceDeletion', 'OutOfServiceTaint'] as const),
      };
      if (!found.some((each) => targetNodeName(each) === name))
        await lab.api.create(remediations, { metadata: { namespace: DEFAULT_NAMESPACE, name }, spec });
    }
    return [...found.map(({ metadata }) => `remediation ${metadata.name}`), ...[...this.#sick].map(({ name }) => name)];
  }

  async #lookAtReboots(): Promise<string[]> {
    const { api, machines } = this.#rig.lab;
    const found = await list(api, nodeReboots);
    for (const { metadata, status } of found.filter((each) => each.status?.phase === 'Failed')) {
      const machine = machines.get(metadata.name);
      if (!status?.failure) machine?.clearSentinel();
      else if (machine?.state === 'running')
        await api.patch(nodeReboots, metadata, { spec: { unlockedAt: toTimestamp(Date.now()) } });
    }
    const busy = found.filter(
      ({ spec, status }) => status?.phase !== 'Idle' || spec?.request?.id !== status.handledRequest,
    );
    return busy.map(
      ({ metadata, status }) => `${metadata.name} (${status?.phase ?? ''}: ${status?.waitingFor?.[0]?.message ?? ''})`,
    );
  }
}
