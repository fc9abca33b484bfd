// Times one scrape of the state gauges in a quiet cluster, and in one whose nodes are all due and waiting.
import type { NodeReboot, NodeRebootStatus } from '../src/api/node-reboot.js';
import { registerGauges } from '../src/controllers/metrics/gauges.js';
import { STATE_GAUGES } from '../src/controllers/metrics/state.js';
import { Registry } from '../src/utils/metrics.js';

const NODES = 5000;
const SCRAPES = 21;
const TIME = '2026-01-05T02:00:00Z';

const waitingFor = ['Window', 'Budget'].map((reason) => ({ reason, message: '' }));
const CLUSTERS: Record<string, NodeRebootStatus> = {
  idle: { policy: 'workers', phase: 'Idle' },
  'due, each for two reasons': { policy: 'workers', phase: 'Pending', dueSince: TIME, waitingFor },
};

for (const [state, status] of Object.entries(CLUSTERS)) {
  const nodeReboots = Array.from({ length: NODES }, (_, index): NodeReboot => {
    return { metadata: { name: `node-${index}`, uid: '', resourceVersion: '', creationTimestamp: TIME }, status };
  });
  const registry = new Registry();
  registerGauges(registry, STATE_GAUGES, () => ({ nodeReboots, policies: [] }));
  const before = process.cpuUsage();
  let text = '';
  for (let scrape = 0; scrape < SCRAPES; scrape++) text = await registry.metrics();
  const { user, system } = process.cpuUsage(before);
  const series = text.match(/^rekindle_/gm)?.length ?? 0;
  const cpuMs = Math.round((user + system) / 1000 / SCRAPES);
  console.log(`${NODES} nodes ${state}: ${series} series, ${cpuMs} ms of CPU for each scrape`);
}
