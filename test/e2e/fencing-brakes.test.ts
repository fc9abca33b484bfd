import { beforeAll, describe, expect, it } from '@jest/globals';
import type { Controller } from '../../src/lab/controller.js';
import { fencing, ONE_CYCLE } from './support/fencing.js';
import { useLab } from './support/lab.js';

const lab = useLab({ workloads: false });
const far = fencing(lab);
let controller: Controller;

beforeAll(async () => {
  far.addAgents();
  controller = await lab.startController();
});

async function restartWith(...args: string[]) {
  await controller.terminate();
  controller = await lab.startController({ args });
}

describe('brakes', () => {
  async function heldRack(prefix: string, size: number) {
    const names = Array.from({ length: size }, (_, index) => `${prefix}-${index}`);
    const targets = await Promise.all(names.map((name) => far.addTarget(name)));
    for (const { outlet } of targets) outlet.holdAt('before-off');
    await Promise.all(targets.map(({ fence }) => fence()));
    return {
      held: () => targets.filter(({ outlet }) => outlet.isHeld).length,
      async finish() {
        for (const { outlet } of targets) outlet.letGo();
        for (const name of names) await far.condition(name, 'Succeeded', 'True');
      },
    };
  }

  it("are off by default, so a rack's nodes are fenced in parallel", async () => {
    const rack = await heldRack('rack', 8);
    await lab.eventually(() => expect(rack.held()).toBe(8));
    await rack.finish();
  });

  it('limit the fences at once', async () => {
    await restartWith('--max-concurrent-fences=2', '--max-fences-per-node=2');

    const rack = await heldRack('braked', 5);

    const waiting = 'rekindle_fences_waiting{reason="ConcurrentFenceLimit"} 3';
    await lab.eventually(async () => expect(await controller.metrics()).toContain(waiting));
    await lab.eventually(() => expect(rack.held()).toBe(2));
    await rack.finish();
  });

  it('limit the fences of one node, across deletions and restarts', async () => {
    const { outlet, fence } = await far.addTarget('relapsing');
    for (let round = 0; round < 2; round++) {
      await fence();
      await far.finished('relapsing');
      await far.remove('relapsing').then(() => far.gone('relapsing'));
    }
    await restartWith('--max-fences-per-node=2');

    await fence();

    expect((await far.condition('relapsing', 'Waiting', 'True/NodeFenceLimit')).message).toContain('(2 in 1h');
    await lab.eventually(async () =>
      expect(await controller.metrics()).toContain('rekindle_fences_waiting{reason="NodeFenceLimit"} 1'),
    );
    expect(outlet.switches).toEqual([...ONE_CYCLE, ...ONE_CYCLE]);
  });
});

it("a dry run touches nothing, under fence-agents-remediation's own flags too", async () => {
  await restartWith('--dry-run', '--leader-elect', '--enable-http2=false', '--zap-devel', '--zap-log-level=debug');
  const { outlet, fence } = await far.addTarget('dry');

  await fence();

  await far.condition('dry', 'Waiting', 'True/DryRun');
  expect([outlet.calls, await far.pods('dry'), await far.taints('dry')]).toEqual([[], ['dry-db'], []]);
  expect((await far.get('dry'))?.metadata.finalizers).toBeUndefined();
});
