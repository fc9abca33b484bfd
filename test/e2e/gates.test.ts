import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter } from 'node:path';
import { beforeAll, expect, it } from '@jest/globals';
import { nodeReboots } from '../../src/api/reboot-resources.js';
import { Daemon } from '../../src/lab/daemon.js';
import { EXECUTABLE, projectPath } from '../../src/lab/project.js';
import { useLab } from './support/lab.js';
import { ONE_REBOOT, reboots } from './support/reboots.js';

const lab = useLab({ workloads: false });
const { pool, status, until, untilDone, untilUnmarked, untilWaiting, setSpec } = reboots(lab);

const EXAMPLE = projectPath('config/gates/ceph-noout');
const GATE = 'gate.rekindle.dev/ceph-noout';
const gates = { beforeDrain: ['ceph-noout'], afterBoot: ['ceph-noout'], undo: true };

/** Each host has one OSD, whose state is in the file `hosts/HOST`. The tree is laid out as Ceph 16 prints it. */
const FAKE_CEPH = `#!/bin/sh
cd "$CEPH_STATE"
case "$1 $2 $3" in
  'osd tree ')
    echo 'ID  CLASS  WEIGHT   TYPE NAME        STATUS  REWEIGHT  PRI-AFF'
    echo '-1         3.00000  root default                              '
    for file in hosts/*; do
      echo "-3         1.00000      host \${file#*/}                           "
      echo " 0    hdd  1.00000          osd.0      $(cat "$file")   1.00000  1.00000"
    done ;;
  'osd set-group noout') test -e "hosts/$4" && touch "noout/$4" ;;
  'osd unset-group noout') test -e "hosts/$4" && rm -f "noout/$4" ;;
  *) exit 22 ;;
esac
`;

let keeper: Daemon;
let kubeconfig: string;
const setOsd = (host: string, state: string) => lab.workspace.write(`ceph/hosts/${host}`, state);
const flagged = (name: string) => readdirSync(lab.workspace.path('ceph/noout')).filter((host) => host.startsWith(name));
const events = ({ history }) => history.map(({ event }) => event).filter((event) => ONE_REBOOT.includes(event));

/** Starts what the example's Deployment would, from what the API server has stored of it. */
beforeAll(async () => {
  await Promise.all([lab.kubectl(['apply', '-k', EXAMPLE]), lab.startController()]);
  const get = async (...words: string[]) =>
    JSON.parse(await lab.kubectl(['get', '-n', 'rekindle-system', '-ojson', ...words]));
  const { containers, volumes, serviceAccountName } = (await get('deployment', 'ceph-noout')).spec.template.spec;
  const [{ args, env, volumeMounts }] = containers;
  const { name, configMap } = volumes.find((volume) => volume.configMap);
  const { mountPath } = volumeMounts.find((mount) => mount.name === name);
  const { data } = await get('configmap', configMap.name);
  for (const [file, text] of Object.entries(data)) lab.workspace.write(`pod${mountPath}/${file}`, text);
  lab.addProgram('ceph', FAKE_CEPH);
  lab.workspace.write('ceph/noout/.keep', '');
  kubeconfig = lab.controlPlane.writeKubeconfig('keeper.kubeconfig', await lab.token(serviceAccountName));
  keeper = new Daemon(lab.workspace, {
    name: 'keeper',
    command: process.execPath,
    args: [EXECUTABLE, ...args.map((word) => (word.startsWith(mountPath) ? lab.workspace.path(`pod${word}`) : word))],
    env: {
      ...Object.fromEntries(env.map(({ name, value }) => [name, value])),
      ...{ KUBECONFIG: kubeconfig, CEPH_STATE: lab.workspace.path('ceph') },
      PATH: [lab.workspace.path('bin'), process.env.PATH].join(delimiter),
    },
  });
  keeper.launch();
  await keeper.untilReady(() => keeper.log().includes('waiting for nodes'));
});

it('keeps noout on each of two hosts until its own OSDs are up, across a restart of the keeper', async () => {
  const machines = await pool('two', 2, { gates, maxUnavailable: 2 });
  for (const machine of machines) {
    setOsd(machine.name, 'down');
    machine.requireReboot();
  }
  for (const { name } of machines)
    await lab.waitFor(name, () => keeper.log().includes(`waiting for 1 OSDs of ${name}`));
  expect(flagged('two')).toEqual(['two-0', 'two-1']);

  expect(await keeper.terminate()).toBe(0);
  expect((await lab.node('two-0')).metadata.annotations[GATE]).toBe('waiting');
  keeper.launch();
  setOsd('two-0', 'up');
  await untilDone('two-0');
  expect([flagged('two'), (await status('two-1')).work.step]).toEqual([['two-1'], 'AfterBoot']);

  setOsd('two-1', 'up');
  await untilDone('two-1');
  expect([flagged('two'), machines.map(events)]).toEqual([[], [ONE_REBOOT, ONE_REBOOT]]);
  await untilUnmarked('two-1');
});

it.concurrent('takes noout back when a hold undoes the drain, and the hold ends by itself', async () => {
  const [machine] = await pool('held', 1, { gates, rebootDelay: '1h' });
  const { name } = machine;
  setOsd(name, 'up');
  machine.requireReboot();
  await untilWaiting(name, 'Delay');
  expect(flagged('held')).toEqual([name]);

  const { stdout } = await lab.rekindle(['hold', name, '--for', '1h', '--reason', 'training run']);
  expect(stdout).toMatch(/held \(until .* UTC: training run\); the work on it is being undone/);
  expect(await untilWaiting(name, 'Held')).toContain('training run');
  await untilUnmarked(name);
  expect([flagged('held'), events(machine)]).toEqual([[], []]);
  expect((await lab.rekindle(['explain', name])).stdout).toMatch(/Hold: +until .*: training run/);

  await setSpec(name, { holdUntil: new Date(Date.now() + 1000).toISOString() });
  await untilWaiting(name, 'Delay');
  expect((await lab.api.get(nodeReboots, { name })).spec).toEqual({});
});

it.concurrent('does not drain a node that Ceph does not know', async () => {
  setOsd('other', 'up');
  const [machine] = await pool('unknown', 1, { gates });
  machine.requireReboot();
  const message = 'The beforeDrain gate ceph-noout failed: the command exited with 1';
  const { history } = await until(machine.name, { backOff: { reason: 'GateFailed', message } });
  expect([history[0].cordonedAt, events(machine)]).toEqual([undefined, []]);
  expect(keeper.log()).toContain('Ceph has no host that can be flagged as unknown-0');
});

it.concurrent('passes a reason on as text, and ends a command that takes too long', async () => {
  const [{ name }] = await pool('slow', 1, { gates: { beforeDrain: ['slow'] } });
  const [seen, touched] = ['seen', 'touched'].map((file) => lab.workspace.path(file));
  const reason = `$(touch ${touched}); \`touch ${touched}\``;
  const command = ['sh', '-c', 'printf %s "$REKINDLE_REASON" >"$0"; sleep 600', seen];
  const args = [EXECUTABLE, '--kubeconfig', lab.kubeconfig, 'gate', 'slow', '--timeout=3s', '--', ...command];
  new Daemon(lab.workspace, { name: 'slow', command: process.execPath, args }).launch();
  await setSpec(name, { request: { id: '1', reason } });
  await until(name, { backOff: { message: expect.stringContaining('the command did not end within 3s') } });
  expect([readFileSync(seen, 'utf8'), existsSync(touched)]).toEqual([`Requested: ${reason}`, false]);
});

it.concurrent("lets the example's account change nothing but its answer", async () => {
  await lab.addNode('bare', { annotations: { [GATE]: 'waiting', 'gate.rekindle.dev/dns': 'waiting' } });
  const patch = (change: object) =>
    lab.kubectl([
      '--kubeconfig',
      kubeconfig,
      'patch',
      'node',
      'bare',
      '--dry-run=server',
      '-p',
      JSON.stringify(change),
    ]);
  for (const change of [
    { spec: { unschedulable: true } },
    { metadata: { labels: { pool: 'other' } } },
    { metadata: { annotations: { 'gate.rekindle.dev/dns': 'done' } } },
    { metadata: { annotations: { added: 'x' } } },
    { metadata: { annotations: { [GATE]: null } } },
  ]) {
    await lab.eventually(() => expect(patch(change)).rejects.toThrow('may only answer its own gate'));
  }
  expect(await patch({ metadata: { annotations: { [GATE]: 'done' } } })).toContain('patched');
});

it.concurrent('refuses to start without a right, or for a name that no gate can have', async () => {
  const KUBECONFIG = lab.controlPlane.writeKubeconfig('agent.kubeconfig', await lab.token('rekindle-agent'));
  const weak = await lab.rekindle(['gate', 'dns', '--', 'true'], { env: { KUBECONFIG } });
  expect(weak).toMatchObject({ code: 1, stderr: expect.stringMatching(/may not .*patch nodes/) });
  const misnamed = await lab.rekindle(['gate', GATE, '--', 'true']);
  expect(misnamed).toMatchObject({ code: 1, stderr: expect.stringContaining('cannot be the name of a gate') });
  const misspelt = await lab.rekindle(['gate', 'dns', '--', './no-such-program']);
  expect(misspelt).toMatchObject({ code: 1, stderr: expect.stringContaining('cannot run') });
});
