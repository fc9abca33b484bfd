import { nodeReboots } from '../../api/reboot-resources.js';
import { type Duties, dutiesOf, type Member, memberOf, withDuties } from '../../decisions/watchdog/witnesses.js';
import { updateStatus } from '../../kube/updates.js';
import type { Result } from '../../kube/work-queue.js';
import { sleep } from '../../utils/clock.js';
import { sameJson } from '../../utils/merge-patch.js';
import type { Controller, Environment, Leading } from '../context.js';
import { registerGauges } from '../metrics/gauges.js';
import { nodeRebootSource } from '../reboot/sources.js';
import { GAUGES, type MetricsView } from './metrics.js';

interface WatchdogSettings {
  /** The label of a Node that names its failure domain. */
  readonly topologyKey: string;
}

/** A plan covers the whole fleet, so changes are gathered for this long. */
const PLAN_PAUSE_MS = 200;

async function lead({ clock }: Environment, { topologyKey }: WatchdogSettings, leading: Leading): Promise<void> {
  const { api, nodes, term } = leading;
  const reboots = leading.cache(nodeRebootSource);
  const members = new Map<string, Member>();
  let duties = new Map<string, Duties>();

  async function store(name: string): Promise<Result> {
    const [node, reboot, wanted] = [nodes.get(name), reboots.get(name), duties.get(name)];
    if (!node || !reboot?.status || !wanted) return {};
    const status = withDuties(node, reboot.status, wanted);
    if (!sameJson(status, reboot.status)) reboots.remember(await updateStatus(api, nodeReboots, reboot, status));
    return {};
  }

  async function plan(): Promise<Result> {
    await Promise.all([nodes.untilListed(), reboots.untilListed()]);
    const before = duties;
    duties = dutiesOf(members);
    for (const [name, wanted] of duties) {
      // A fence is waiting for each refusal.
      if (!sameJson(wanted, before.get(name))) stores.add(name, wanted.refuse !== undefined);
    }
    await sleep(clock, PLAN_PAUSE_MS, term.signal);
    return {};
  }

  function observe(name: string): void {
    const [node, status] = [nodes.get(name), reboots.get(name)?.status];
    const member = node && status && memberOf(node, status, topologyKey);
    if (member) stores.add(name);
    if (sameJson(member, members.get(name))) return;
    if (member) members.set(name, member);
    else members.delete(name);
    plans.add('fleet');
  }

  const plans = leading.queue({ name: 'witness-plan', workers: 1, reconcile: plan });
  const stores = leading.queue({ name: 'witnesses', workers: 2, reconcile: store });
  nodes.onChange(observe);
  reboots.onChange(observe);
  await Promise.all([plans.run(), stores.run()]);
}

/** Picks each armed node's witnesses, and passes fence orders on to them. In a dry run it lets no node arm. */
export function watchdogController(environment: Environment, settings: WatchdogSettings): Controller {
  let view: MetricsView | undefined;
  registerGauges(environment.registry, GAUGES, () => view);
  return {
    async run(leading) {
      if (environment.dryRun) return;
      const reboots = leading.cache(nodeRebootSource);
      view = { nodeReboots: () => reboots.values(), node: (name) => leading.nodes.get(name) };
      await lead(environment, settings, leading).finally(() => (view = undefined));
    },
  };
}
