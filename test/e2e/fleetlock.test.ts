import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { Agent } from 'node:http';
import { connect } from 'node:net';
import { beforeAll, expect, it } from '@jest/globals';
import { nodes } from '../../src/api/builtin.js';
import { LockAnnotation } from '../../src/api/fleetlock.js';
import { maintenanceRequests } from '../../src/api/maintenance-vocabulary.js';
import { clientIdOf } from '../../src/controllers/fleetlock/callers.js';
import { events } from '../../src/kube/events.js';
import { list } from '../../src/kube/list.js';
import type { Controller } from '../../src/lab/controller.js';
import { outputOf } from '../../src/lab/programs.js';
import { httpRequest } from '../../src/utils/http-client.js';
import { readBounded } from '../../src/utils/read-bounded.js';
import { useLab } from './support/lab.js';
import { reboots } from './support/reboots.js';

const lab = useLab({ workloads: false, renewalSeconds: 1 });
const rb = reboots(lab);
/** The leader says no at once, and the standby holds a call open. */
let leader: Controller & { port: number };
let standby: Controller & { port: number };

async function startReplica(wait: string) {
  const port = await lab.workspace.ports.reserve();
  const args = [
    `--fleetlock-bind-address=127.0.0.1:${port}`,
    `--fleetlock-wait=${wait}`,
    '--fleetlock-reboot-timeout=3s',
  ];
  return Object.assign(await lab.startController({ args }), { port });
}

beforeAll(async () => {
  const account = '--serviceaccount=rekindle-system:rekindle-controller';
  await lab.kubectl(['create', 'clusterrolebinding', 'fleetlock', '--clusterrole=rekindle-fleetlock', account]);
  leader = await startReplica('0s');
  await lab.eventually(async () => expect(await leader.metrics()).toContain('rekindle_leader 1'));
  standby = await startReplica('20m');
});

/** A machine with a loopback address of its own, and the two calls as Zincati makes them: any 2xx is a yes. */
async function host(name: string, machineName = name) {
  const machine = await lab.addMachine(name, { labels: { pool: name.split('-')[0] }, bootMs: 300 });
  const address = `127.0.0.${lab.machines.size + 1}`;
  const machineID = createHash('md5').update(machineName).digest('hex');
  const status = { addresses: [{ type: 'InternalIP', address }], nodeInfo: { machineID } };
  const id = clientIdOf(await lab.api.patch(nodes, { name }, { status }, { subresource: 'status' }));
  const body = JSON.stringify({ client_params: { id, group: 'default' } }, undefined, 2);

  async function call(path: string, { to = leader, from = address, ...changes } = {}) {
    const usual = { method: 'POST', headers: { 'fleet-lock-protocol': 'true' }, body, signal: lab.workspace.signal };
    const url = new URL(`http://127.0.0.1:${to.port}/v1/${path}`);
    const reply = await httpRequest(url, { ...usual, agent: new Agent({ localAddress: from }), ...changes });
    const text = (await readBounded(reply, 10_000)).toString();
    if (reply.statusCode >= 200 && reply.statusCode < 300) return 'yes';
    const { kind, value } = JSON.parse(text);
    return `${reply.statusCode} ${kind}: ${value}`;
  }

  // A call from a stranger costs the node none of its own.
  for (const to of [leader, standby]) {
    await lab.eventually(async () => expect(await call('steady-state', { to, from: '127.0.0.1' })).toMatch(/^40[39]/));
  }
  return {
    machine,
    id,
    call,
    request: () => lab.api.get(maintenanceRequests, { name: `fleetlock-${name}` }),
    reboot: () => outputOf(machine.path('bin/reboot'), []),
  };
}

const isCordoned = async (name: string) => (await lab.node(name)).spec.unschedulable === true;
const untilPhase = ({ request }, phase: string | undefined) =>
  lab.eventually(async () => expect((await request())?.status?.phase).toBe(phase));

it('says yes only once the drain has ended, and frees the slot only once the node is back', async () => {
  await rb.policy('os');
  const [a, b] = [await host('os-a'), await host('os-b')];
  await lab.addPod('db', { node: 'os-a' });
  await lab.kubectl(['create', 'poddisruptionbudget', 'db', '--selector=app=db', '--min-available=1']);

  expect(await a.call('steady-state')).toBe('yes');
  expect(await a.call('pre-reboot')).toMatch(/^423 waiting/);
  await untilPhase(a, 'Draining');
  await lab.eventually(async () => expect(JSON.stringify((await a.request()).status)).toContain('default/db'));
  expect(await a.call('pre-reboot')).toMatch(/^423 waiting: .*default\/db/);
  const held = a.call('pre-reboot', { to: standby }).then(async (answer) => [answer, await lab.podsOn('os-a')]);
  await lab.eventually(async () => expect(await standby.metrics()).toContain('rekindle_fleetlock_held_calls 1'));
  await lab.kubectl(['delete', 'poddisruptionbudget/db']);
  expect(await held).toEqual(['yes', []]);
  // With a user logged in, Zincati puts the reboot off and asks again.
  expect(await a.call('pre-reboot')).toBe('yes');

  const next = b.call('pre-reboot', { to: standby }).then(async (answer) => [answer, await isCordoned('os-a')]);
  await untilPhase(b, 'Queued');
  // The client is up before the kubelet, while the Node still shows its old Ready.
  a.machine.holdBoot();
  await a.reboot();
  expect(await a.call('steady-state')).toBe('yes');
  await lab.waitFor('the host to be down', () => a.machine.state === 'booting');
  expect((await a.request()).metadata).not.toHaveProperty('deletionTimestamp');
  expect([await isCordoned('os-a'), await isCordoned('os-b')]).toEqual([true, false]);
  a.machine.releaseBoot();
  expect(await next).toEqual(['yes', false]);
  await untilPhase(a, undefined);
});

it('reports a grant that no reboot follows, and keeps the node until its client gives it back', async () => {
  await rb.policy('idle');
  const a = await host('idle-a');
  expect(await a.call('pre-reboot', { to: standby })).toBe('yes');
  await lab.eventually(async () => {
    expect(await leader.metrics()).toContain('rekindle_fleetlock_grant_late{node="idle-a",reason="NoReboot"} 1');
    const told = (await list(lab.api, events)).filter(
      ({ involvedObject }) => involvedObject.name === 'fleetlock-idle-a',
    );
    expect(told).toContainEqual(expect.objectContaining({ type: 'Warning', reason: 'NoReboot' }));
    expect((await a.request()).status.conditions).toContainEqual(
      expect.objectContaining({ type: 'Overdue', status: 'True' }),
    );
  });
  expect([(await a.request()).status.phase, await isCordoned('idle-a')]).toEqual(['Ready', true]);

  expect(await a.call('steady-state')).toBe('yes');
  const { metadata } = await a.request();
  expect(metadata.annotations).toHaveProperty([LockAnnotation.steadyAt]);
  // As if the kubelet had since had its five minutes to tell of a new boot.
  const annotations = { [LockAnnotation.steadyAt]: new Date(Date.now() - 300_000).toISOString() };
  await lab.api.patch(maintenanceRequests, metadata, { metadata: { annotations } });
  await untilPhase(a, undefined);
  await rb.untilUnmarked('idle-a');
  expect(await leader.metrics()).not.toContain('node="idle-a",reason="NoReboot"');
});

it('refuses bad calls in the form of the protocol, and drains nothing', async () => {
  const [a, clone] = [await host('bad-a'), await host('bad-b', 'image')];
  await host('bad-c', 'image');
  await lab.eventually(async () => expect(await clone.call('pre-reboot', { from: '127.0.0.1' })).toMatch(/^409/));
  const params = (id: string, group: string) => JSON.stringify({ client_params: { id, group } });
  const chunked = { 'fleet-lock-protocol': 'true', 'transfer-encoding': 'chunked' };
  const answers = [
    await a.call('reboot'),
    await a.call('pre-reboot', { method: 'PUT' }),
    await a.call('pre-reboot', { headers: {} }),
    await a.call('pre-reboot', { body: '{"client_params":' }),
    await a.call('pre-reboot', { body: params(a.id, 'a b') }),
    await a.call('pre-reboot', { headers: { ...chunked, 'content-length': '1' } }),
    await a.call('pre-reboot', { body: ' '.repeat(5000) }),
    await a.call('pre-reboot', { body: params(a.id.toUpperCase(), 'default') }),
    await a.call('pre-reboot', { from: '127.0.0.1' }),
    await clone.call('pre-reboot'),
  ];
  expect(answers.map((answer) => answer.split(':')[0])).toEqual([
    ...Array(6).fill('400 bad_request'),
    ...['413 too_large', '404 unknown_id', '403 wrong_address', '409 shared_id'],
  ]);
  expect(answers.join()).not.toContain('bad-');

  // With no length given, and no end.
  const socket = connect(leader.port, '127.0.0.1');
  const head = Object.entries({ host: 'lab', ...chunked }).map((pair) => pair.join(': '));
  socket.write(['POST /v1/pre-reboot HTTP/1.1', ...head, '', 'ffff', ' '.repeat(5000)].join('\r\n'));
  expect(String(await once(socket, 'data'))).toMatch(/^HTTP\/1.1 413 /);
  socket.destroy();

  // Enough for two of the minutes in which calls are counted.
  const flood = [];
  for (let count = 0; count < 41; count++) flood.push(await a.call('steady-state'));
  expect(flood).toContainEqual(expect.stringMatching(/^429 too_frequent/));
  expect((await list(lab.api, maintenanceRequests)).filter(({ spec }) => spec.nodeName.startsWith('bad'))).toEqual([]);
});
