import type { Node } from '../../api/builtin.js';
import { MACHINES_NAME } from '../../api/fencing-vocabulary.js';
import { isReady } from '../../api/node.js';
import { outlivedOffOf, reportedUuid } from '../../decisions/fencing/machines.js';
import type { Cancel } from '../../utils/clock.js';
import { MINUTE, SECOND } from '../../utils/duration.js';
import type { Leading } from '../context.js';
import type { Services } from './services.js';

/** Nodes change in bursts, and one write can cover them all. */
const GATHER_MS = 2 * SECOND;

const uuidToPin = (node: Node | undefined): string | undefined =>
  node && isReady(node) ? reportedUuid(node) : undefined;

/** Pins the UUIDs of healthy nodes where there is a template, and stores what fences and drills have shown. */
export async function keepMachines(services: Services, leading: Leading): Promise<void> {
  const { machines, nodes, remediations, nodeReboots, templates, clock, dryRun } = services;
  if (dryRun) return;
  const queue = leading.queue({
    ...{ name: 'fence-machines', workers: 1, maxBackoffMs: MINUTE },
    reconcile: () => machines.store().then(() => ({})),
  });
  let cancelGathering: Cancel | undefined;
  const pinSoon = (): void => {
    cancelGathering ??= clock.after(GATHER_MS, () => {
      cancelGathering = undefined;
      if ([...templates.values()].length > 0) queue.add(MACHINES_NAME);
    });
  };
  nodes.onChange((_name, now, before) => {
    if (!now || (uuidToPin(now) && uuidToPin(now) !== uuidToPin(before))) pinSoon();
  });
  templates.onChange((_key, _now, before) => {
    if (!before) pinSoon();
  });
  remediations.onChange((_key, now, before) => {
    const [off] = now ? outlivedOffOf(now) : [];
    const isKnown =
      before?.metadata.uid === now?.metadata.uid && before?.status?.fencing?.outlivedOptions !== undefined;
    if (!off || isKnown) return;
    machines.note(off);
    queue.add(MACHINES_NAME);
  });
  nodeReboots.onChange((_name, now, before) => {
    const drilled = now?.status?.drilledOptions;
    if (drilled && drilled !== before?.status?.drilledOptions) queue.add(MACHINES_NAME);
  });
  await queue.run();
  cancelGathering?.();
}
