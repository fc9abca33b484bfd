import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { DAY, SECOND } from '../../src/utils/duration.js';
import { Receiver } from '../support/receiver.js';
import { fencing } from './support/fencing.js';
import { consistently, useLab } from './support/lab.js';
import { ONE_REBOOT, reboots } from './support/reboots.js';

const lab = useLab({ workloads: false });
const { policy, policyStatus, pool, until, untilDone, untilWaiting } = reboots(lab);
const { setSecret } = fencing(lab);
let receiver: Receiver;

beforeAll(async () => {
  receiver = await Receiver.start();
  await Promise.all([lab.startController(), setSecret('chat', { url: receiver.url })]);
});
afterAll(() => receiver.stop());

const output = async (...args: string[]) => (await lab.rekindle(args, { env: { COLUMNS: '200' } })).stdout;

it.concurrent('names the nodes that a freeze keeps past their deadline, then reboots the oldest first', async () => {
  const [old, older, young] = await pool('aged', 3, {}, { agent: { args: ['--period', '1s'] } });
  for (const [machine, days] of [
    [old, 31],
    [older, 90],
    [young, 1],
  ] as const) {
    const bootedAt = Math.floor(Date.now() / SECOND) * SECOND - days * DAY;
    machine.kernel.setBootedAt(bootedAt);
    await until(machine.name, {
      agent: { bootedAt: expect.stringContaining(new Date(bootedAt).toISOString().slice(0, 10)) },
    });
  }
  const spec = { maxUptime: '30d', deadline: '2s', notifications: [{ secretName: 'chat', events: ['deadline'] }] };
  const dayOf = (days: number) => new Date(Date.now() + days * DAY).toISOString().slice(5, 10);
  await policy('aged', {
    ...spec,
    schedule: { freezes: [{ from: dayOf(-2), until: dayOf(2), reason: 'Stocktaking' }] },
  });

  expect(await untilWaiting(old.name, 'Freeze')).toContain('(Stocktaking)');
  await lab.eventually(async () => {
    expect(await policyStatus('aged')).toMatchObject({ overdue: 2, overdueNodes: [old.name, older.name] });
    expect(await lab.kubectl(['describe', 'node', old.name])).toMatch(/Warning +Overdue .*Stocktaking/);
    expect(receiver.requests).toHaveLength(2);
  });
  const [status, explanation, forecast, check] = await Promise.all([
    output('status'),
    output('explain', old.name),
    output('forecast', '-l', 'pool=aged', '-o', 'json'),
    output('check', '--all'),
  ]);
  expect(status).toContain('2 nodes are overdue: aged-0, aged-1.');
  expect(explanation).toMatch(/Due: +Up for longer than maxUptime.*\nDeadline: .* overdue by /);
  expect(JSON.parse(forecast)).toMatchObject({
    nodes: [{ name: older.name }, { name: old.name }],
    upcoming: [{ name: young.name }],
  });
  expect(check).toContain('Nodes past their deadline: aged-0, aged-1.');
  expect([old.events(), older.events()]).toEqual([[], []]);

  await policy('aged', spec);
  const [first, second] = await Promise.all([untilDone(older.name), untilDone(old.name)]);
  expect(Date.parse(first.history[0].finishedAt)).toBeLessThanOrEqual(Date.parse(second.history[0].startedAt));
  await lab.eventually(async () => expect((await policyStatus('aged')).overdue).toBe(0));

  // The host's clock is wrong after the boot.
  old.kernel.setBootedAt(Date.parse('2020-01-01'));
  await until(old.name, { agent: { bootedAt: expect.stringContaining('2020-01-01') } });
  const events = () => [old, older, young].map((machine) => machine.events());
  await consistently(() => expect(events()).toEqual([ONE_REBOOT, ONE_REBOOT, []]), 2000);
  await until(old.name, { phase: 'Idle' });
  expect(receiver.requests).toHaveLength(2);
});

it.concurrent('wakes a quiet node when it reaches maxUptime', async () => {
  const earliest = Date.now() + 14 * SECOND;
  const [machine] = await pool('timed', 1, { maxUptime: '1d' }, { uptimeMs: DAY - 15 * SECOND });

  const { history } = await untilDone(machine.name);

  expect(Date.parse(history[0].startedAt)).toBeGreaterThanOrEqual(earliest);
  expect(machine.events()).toEqual(ONE_REBOOT);
});
