import pLimit from 'p-limit';
import { Lab } from '../../src/lab/lab.js';
import { LOOPBACK } from '../../src/lab/ports.js';
import { SECOND } from '../../src/utils/duration.js';
import { startFar } from '../../test/rigs/peers/peer.js';
import { median } from '../../test/rigs/usage.js';
import { BMC_LOGIN, redfishBmc } from '../../test/support/redfish-bmc.js';
import { addDeadNode, createRemediation, POWER_WAIT_SECONDS, timeUntilGone } from './dead-nodes.js';
import { type Part, progress, seconds, type Settings } from './part.js';

const [NODES, PODS] = [20, 30];

type Bmc = Awaited<ReturnType<typeof redfishBmc>>;

interface Contender {
  readonly label: string;
  readonly agent: string;
  readonly start: (lab: Lab, ports: readonly number[]) => Promise<unknown>;
}

const startRekindle = (lab: Lab): Promise<unknown> => lab.startController({ args: ['--leader-elect=false'] });

function contenders(): Contender[] {
  const { FAR_BIN: far } = process.env;
  const ours = ['fence_rekindle_redfish', 'fence_redfish'].map((agent) => ({
    label: 'rekindle',
    agent,
    start: startRekindle,
  }));
  return far
    ? [...ours, { label: 'FAR', agent: 'fence_redfish', start: (lab, ports) => startFar(lab, far, ports) }]
    : ours;
}

function specOf(agent: string, name: string, { port }: Bmc): object {
  return {
    ...{ agent, remediationStrategy: 'ResourceDeletion' },
    sharedparameters: {
      ...{ ...BMC_LOGIN, '--ip': LOOPBACK, '--ssl-insecure': '' },
      ...{ '--systems-uri': '/redfish/v1/Systems/1', '--power-wait': POWER_WAIT_SECONDS },
    },
    nodeparameters: { '--ipport': { [name]: String(port) } },
  };
}

async function timeFences(lab: Lab, agent: string, bmcs: readonly Bmc[], batch: string): Promise<number> {
  const work = { pods: PODS, namespaces: ['default'] };
  const machines = await pLimit(2).map(bmcs, async (bmc) => ({ bmc, name: await addDeadNode(lab, work, batch) }));
  const fenceAll = (): Promise<unknown> =>
    Promise.all(machines.map(({ name, bmc }) => createRemediation(lab, name, specOf(agent, name, bmc))));
  const ms = await timeUntilGone(lab, batch, fenceAll);
  await lab.waitFor('one cycle of each machine', () =>
    bmcs.every(({ system }) => system?.switches.join() === 'ForceOff,On'),
  );
  return ms;
}

/** A first fence warms the operator up, and is not counted. Each run has machines of its own. */
async function measure({ label, agent, start }: Contender, { runs, signal }: Settings): Promise<number[]> {
  progress(`${label} with ${agent}`);
  const bmcs = await Promise.all(Array.from({ length: 1 + runs * NODES }, () => redfishBmc()));
  // The lab's audit log would record rekindle's requests, but not those of FAR, which runs as the administrator.
  const lab = await Lab.start({ signal, apiServerArgs: ['--audit-log-path='] });
  try {
    await start(
      lab,
      bmcs.map(({ port }) => port),
    );
    await timeFences(lab, agent, bmcs.slice(-1), 'warm-up');
    const times: number[] = [];
    for (let run = 0; run < runs; run++) {
      times.push(await timeFences(lab, agent, bmcs.slice(run * NODES, (run + 1) * NODES), `run-${run}`));
    }
    return times;
  } finally {
    await lab.stop();
    for (const bmc of bmcs) bmc.close();
  }
}

/** From the creation of many remediations until the last pod is gone, with a Redfish BMC for each node. */
export const redfish: Part = async (settings) => {
  const results: (readonly [Contender, readonly number[]])[] = [];
  for (const contender of contenders()) results.push([contender, await measure(contender, settings)]);
  const builtIn = median(results[0]?.[1] ?? []);
  return {
    header: [`${NODES} NODES OF ${PODS} PODS`, 'AGENT', 'MEDIAN', 'TIMES THE FIRST', 'EACH RUN'],
    rows: results.map(([{ label, agent }, times]) => [
      ...[label, agent, seconds(median(times)), (median(times) / builtIn).toFixed(2)],
      times.map((ms) => (ms / SECOND).toFixed(2)).join(' '),
    ]),
  };
};
