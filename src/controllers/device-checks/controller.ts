import { isUnfit } from '../../api/watchdog-state.js';
import { outdatesRound } from '../../decisions/device-checks/next.js';
import type { Result } from '../../kube/work-queue.js';
import { childController } from '../../utils/abort.js';
import { type Cancel, sleep } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';
import { keyOf } from '../../utils/kube-object.js';
import { sameJson } from '../../utils/merge-patch.js';
import type { Controller, Environment, Leading } from '../context.js';
import { remediationSource, templateSource } from '../fencing/sources.js';
import { registerGauges } from '../metrics/gauges.js';
import { nodeRebootSource } from '../reboot/sources.js';
import { annotate } from './annotate.js';
import { GAUGES, type MetricsView } from './metrics.js';
import { reconcile } from './reconcile.js';
import type { DeviceCheckSettings, Services } from './services.js';
import { secretVersionSource } from './sources.js';

/** Nodes join in bursts, and one round can cover them all. */
const GATHER_MS = SECOND;
const SECRETS_PATIENCE_MS = 5 * SECOND;

/** The Secrets only tell when to check again, so the checks can do without them. */
async function untilListed({ templates, nodes, secrets, clock }: Services): Promise<void> {
  await Promise.all([templates.untilListed(), nodes.untilListed()]);
  const done = new AbortController();
  await Promise.race([secrets.untilListed(), sleep(clock, SECRETS_PATIENCE_MS, done.signal)]);
  done.abort();
}

async function runQueues(services: Services, leading: Leading): Promise<void> {
  const { templates, nodes, secrets, clock, term, lastChecks } = services;
  const rounds = new Map<string, AbortController>();
  const check = (key: string): Promise<Result> => {
    const round = childController(term.signal);
    rounds.set(key, round);
    return reconcile(services, key, round.signal).finally(() => {
      rounds.delete(key);
      round.abort();
    });
  };
  const checking = leading.queue({
    name: 'fence-device-checks',
    workers: 4,
    maxBackoffMs: 60 * SECOND,
    reconcile: check,
  });
  const annotating = leading.queue({
    name: 'fence-templates',
    workers: 2,
    reconcile: (key) => annotate(services, key),
  });

  await untilListed(services);
  let cancelGathering: Cancel | undefined;
  const checkAllSoon = (): void => {
    cancelGathering ??= clock.after(GATHER_MS, () => {
      cancelGathering = undefined;
      for (const { metadata } of templates.values()) checking.add(keyOf(metadata));
    });
  };
  secrets.onChange(checkAllSoon);
  nodes.onChange((_name, now, before) => {
    if (!now || !before || !sameJson(now.metadata.labels, before.metadata.labels)) checkAllSoon();
  });
  services.nodeReboots.onChange((_name, now, before) => {
    if (isUnfit(now?.status) !== isUnfit(before?.status)) checkAllSoon();
  });
  templates.onChange((key, now, before) => {
    if (before && now?.metadata.uid !== before.metadata.uid) lastChecks.delete(before.metadata.uid);
    if (before && outdatesRound(before, now)) rounds.get(key)?.abort();
    annotating.add(key);
    checking.add(key);
  });
  await Promise.all([annotating.run(), checking.run()]);
  cancelGathering?.();
}

/** Checks the devices of the templates, and keeps their annotation for NodeHealthCheck. */
export function deviceCheckController(environment: Environment, settings: DeviceCheckSettings): Controller {
  let view: MetricsView | undefined;
  registerGauges(environment.registry, GAUGES, () => view);
  return {
    async run(leading) {
      const { term, api, events, nodes } = leading;
      const templates = leading.cache(templateSource);
      const remediations = leading.cache(remediationSource);
      const secrets = leading.cache(secretVersionSource(environment.namespace));
      const services = { ...environment, term, api, events, nodes, templates, remediations, secrets, settings };
      view = { templates: () => templates.values(), node: (name) => nodes.get(name) };
      await runQueues(
        { ...services, nodeReboots: leading.cache(nodeRebootSource), lastChecks: new Map() },
        leading,
      ).finally(() => (view = undefined));
    },
  };
}
