import { existsSync, readFileSync } from 'node:fs';
import { beforeAll, expect, it } from '@jest/globals';
import { nodes } from '../../src/api/builtin.js';
import { maintenanceRequests } from '../../src/api/maintenance-vocabulary.js';
import { Cache } from '../../src/kube/cache.js';
import { list } from '../../src/kube/list.js';
import { Daemon } from '../../src/lab/daemon.js';
import { EXECUTABLE } from '../../src/lab/project.js';
import { sleep, systemClock } from '../../src/utils/clock.js';
import { createLogger } from '../../src/utils/logger.js';
import { useLab } from './support/lab.js';
import { reboots } from './support/reboots.js';

const lab = useLab({ workloads: false, renewalSeconds: 1, allowForbidden: true });
const kubeconfigs = {};
const cordons = new Set<string>();
/** The cordoned nodes after each new cordon. The last of each is the new one. */
const cordonLog: string[][] = [];

beforeAll(async () => {
  await lab.startController();
  await lab.kubectl(['create', 'clusterrole', 'node-reader', '--verb=get,list', '--resource=nodes']);
  for (const [account, roles] of Object.entries({ tool: [], selecting: ['node-reader'] })) {
    await lab.kubectl(['create', 'serviceaccount', account, '--namespace=rekindle-system']);
    for (const role of ['rekindle-requester', ...roles]) {
      const binding = [`${account}-${role}`, `--clusterrole=${role}`, `--serviceaccount=rekindle-system:${account}`];
      await lab.kubectl(['create', 'clusterrolebinding', ...binding]);
    }
    kubeconfigs[account] = lab.controlPlane.writeKubeconfig(`${account}.kubeconfig`, await lab.token(account));
  }
  const watched = new Cache({ resource: nodes }, { api: lab.api, clock: systemClock, log: createLogger('silent') });
  watched.onChange((name, node) => {
    if (!node?.spec?.unschedulable) cordons.delete(name);
    else if (!cordons.has(name)) cordonLog.push([...cordons.add(name)]);
  });
  void watched.run(lab.workspace.signal);
});

/** Machines with a pod and no agent, and a command that runs until the test gives it an exit code. */
async function pool(name: string, size: number, budget: number) {
  await reboots(lab).policy(name, { maxUnavailable: budget });
  const names = Array.from({ length: size }, (_, index) => `${name}-${index}`);
  const add = async (node: string) => {
    await lab.addMachine(node, { labels: { pool: name } });
    await lab.addPod(`web-${node}`, { node });
  };
  await Promise.all(names.map(add));
  const starts = lab.workspace.write(`${name}/starts`, '');
  const script = `cd "$(dirname "$1")"; echo "$REKINDLE_NODE" >> starts; echo "for $REKINDLE_REASON"
    until [ -s "$REKINDLE_NODE" ]; do [ -e starts ] || exit 1; sleep 0.1; done
    code=$(cat "$REKINDLE_NODE"); rm "$REKINDLE_NODE"; exit "$code"`;
  const started = () => readFileSync(starts, 'utf8').split('\n').filter(Boolean);
  let runs = 0;
  return {
    names,
    started,
    cordonLog: () =>
      cordonLog.filter((all) => all.at(-1).startsWith(name)).map((all) => all.filter((each) => each.startsWith(name))),
    untilStarted: async (count: number) =>
      (await lab.waitFor(`${count} starts`, started, { until: (all) => all.length >= count }))[count - 1],
    async finish(node: string, code = 0) {
      expect([(await lab.node(node)).spec.unschedulable, await lab.podsOn(node)]).toEqual([true, []]);
      const file = lab.workspace.write(`${name}/${node}`, String(code));
      await lab.waitFor(`the end of the command of ${node}`, () => !existsSync(file));
    },
    run(flags: string[] = [], machine = 'desk') {
      const args = [EXECUTABLE, 'maintain', '-l', `pool=${name}`, '--yes', '--reason=$(id)', ...flags];
      const run = new Daemon(lab.workspace, {
        name: `${name}-run-${++runs}`,
        command: process.execPath,
        args: [...args, '--', 'sh', '-c', script, 'sh', starts],
        env: { KUBECONFIG: kubeconfigs.selecting, XDG_STATE_HOME: lab.workspace.path(machine) },
      });
      run.launch();
      return run;
    },
  };
}

async function exitOf(run: Daemon) {
  await lab.waitFor(`${run.name} to end`, () => run.pid === undefined, { details: () => run.log() });
  return run.exited();
}

const untilSaid = (run: Daemon, words: string) => lab.eventually(() => expect(run.log()).toContain(words));
const untilLeft = (prefix: string, names: string[]) =>
  lab.eventually(async () => {
    const all = await list(lab.api, maintenanceRequests);
    const asked = all.map(({ metadata, spec }) => spec.nodeName + (metadata.deletionTimestamp ? ' (deleted)' : ''));
    const ofPool = (found) => [...found].filter((name) => name.startsWith(prefix)).sort();
    expect([ofPool(asked), ofPool(cordons)]).toEqual([names, names]);
  });

async function asTool(line: string) {
  const env = { KUBECONFIG: kubeconfigs.tool, XDG_STATE_HOME: lab.workspace.path('desk') };
  const { code, stdout, stderr } = await lab.rekindle(['maintain', ...line.split(' ')], { env });
  return `${code} ${stdout || stderr}`;
}

it('takes ten nodes through a budget of two, stops at a failure, and goes on from another machine', async () => {
  const ten = await pool('ten', 10, 2);
  const first = ten.run();
  for (const count of [1, 2, 3]) {
    await ten.untilStarted(count + 1);
    await ten.finish(ten.started()[count - 1]);
  }
  const [failing, beside] = [await ten.untilStarted(4), await ten.untilStarted(5)];

  const rival = ten.run([], 'rival');
  expect([await exitOf(rival), rival.log()]).toEqual([1, expect.stringContaining('that may still go on')]);

  await ten.finish(failing, 3);
  await untilLeft('ten', [failing, beside].sort());
  await ten.finish(beside);
  expect(await exitOf(first)).toBe(1);
  expect(first.log()).toContain(`${failing}: the command exited with 3. The node stays in maintenance`);
  expect(first.log()).toContain(`${failing} | for $(id)`);
  await untilLeft('ten', [failing]);
  expect([ten.started().length, ten.cordonLog().length]).toEqual([5, 5]);

  const second = ten.run([], 'laptop');
  expect(await ten.untilStarted(6)).toBe(failing);
  await untilSaid(second, `${failing}  Running`);
  await untilLeft('ten', [failing]);
  for (let count = 6; count <= 11; count++) await ten.finish(await ten.untilStarted(count));
  expect(await exitOf(second)).toBe(0);
  await untilLeft('ten', []);
  expect(ten.started().sort()).toEqual([...ten.names, failing].sort());
  expect([ten.cordonLog().length, Math.max(...ten.cordonLog().map(({ length }) => length))]).toEqual([10, 2]);
});

it('gives no node back whose command may still run, across Ctrl-C, an outage and its own death', async () => {
  const four = await pool('four', 4, 1);
  const first = four.run();
  const a = await four.untilStarted(1);
  first.signal('SIGINT');
  await untilLeft('four', [a]);
  await four.finish(a);
  expect(await exitOf(first)).toBe(1);
  await untilLeft('four', []);

  const second = four.run();
  const b = await four.untilStarted(2);
  second.signal('SIGINT');
  await untilSaid(second, 'Another Ctrl-C ends them now');
  // A signal hard on the heels of the first is taken for its echo.
  await sleep(systemClock, 500);
  second.signal('SIGINT');
  expect(await exitOf(second)).toBe(1);
  await untilLeft('four', [b]);
  const refused = four.run();
  expect([await exitOf(refused), refused.log()]).toEqual([1, expect.stringContaining('may still be running')]);
  expect(await asTool(`${b} --done`)).toMatch(/^1 .*may still be running/);

  const third = four.run(['--take-over']);
  expect(await four.untilStarted(3)).toBe(b);
  await lab.controlPlane.apiServer.kill();
  lab.workspace.write(`four/${b}`, '0');
  await untilSaid(third, 'Retrying');
  await third.kill();
  await lab.controlPlane.start();
  await untilLeft('four', [b]);

  const fourth = four.run();
  for (const count of [4, 5]) await four.finish(await four.untilStarted(count));
  expect(await exitOf(fourth)).toBe(0);
  expect(four.started().sort()).toEqual([...four.names, b].sort());
});

it("keeps a node for each person until their own --done, with the requester's role alone", async () => {
  await pool('hand', 1, 1);
  expect(await asTool('hand-0 --requester storage --for 2h')).toMatch(
    /^0 hand-0: drained and in maintenance\n.* --done/,
  );
  expect(await lab.podsOn('hand-0')).toEqual([]);
  expect(await asTool('hand-0 --requester network')).toMatch(/^0 .* others may be at work on it too: .* of storage/);
  expect(await asTool('hand-0 --requester storage --done')).toMatch(/^0 .* still asked for by .* of network/);
  await untilLeft('hand', ['hand-0']);
  expect(await asTool('hand-0 --requester network --done')).toBe('0 hand-0: maintenance is over\n');
  expect((await lab.node('hand-0')).spec.unschedulable).toBeUndefined();

  expect(await asTool('hand-0')).toMatch(/^0 /);
  lab.machines.get('hand-0').powerOff();
  expect(await asTool('hand-0 --done --timeout 1s')).toMatch(/^1 hand-0: still Returning/);
  expect(await asTool('hand-0 --timeout 1m')).toMatch(/^0 hand-0: drained and in maintenance/);
  lab.machines.get('hand-0').powerOn();
  expect(await asTool('hand-0 --done')).toBe('0 hand-0: maintenance is over\n');

  expect(await asTool('hand-0 -- false')).toMatch(/^1 hand-0: the command exited with 1/);
  expect(await asTool('hand-0 --done')).toBe('0 hand-0: maintenance is over, and its command counts as finished\n');

  expect(await asTool('hand-9')).toMatch(/^1 hand-9: .*Node/);
  expect(await asTool('hand-0 -- no-such-program')).toMatch(/^1 error: cannot run "no-such-program"/);
  await untilLeft('hand', []);
  const refused = lab.requests().filter(({ deniedByRbac }) => deniedByRbac);
  expect(refused.filter(({ account, resource }) => account !== 'tool' || resource !== 'nodes')).toEqual([]);
});
