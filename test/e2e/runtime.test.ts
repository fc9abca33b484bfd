import { describe, expect, it } from '@jest/globals';
import { configMaps } from '../../src/api/builtin.js';
import { DEFAULT_NAMESPACE, LEADER_LEASE } from '../../src/api/install.js';
import { Cache } from '../../src/kube/cache.js';
import { EventRecorder, events } from '../../src/kube/events.js';
import { leases } from '../../src/kube/lease.js';
import { list } from '../../src/kube/list.js';
import type { Controller } from '../../src/lab/controller.js';
import { systemClock as clock } from '../../src/utils/clock.js';
import { recordedLog } from '../support/recorded-log.js';
import { useLab } from './support/lab.js';

const lab = useLab({ workloads: false });

const leads = async (controller: Controller) => /^rekindle_leader 1$/m.test(await controller.metrics());
const untilLeads = (controller: Controller) => lab.waitFor(`${controller.name} to lead`, () => leads(controller));
const leaderLease = () => lab.api.get(leases, { namespace: DEFAULT_NAMESPACE, name: LEADER_LEASE });
const probe = async (controller: Controller, path: string) => (await fetch(controller.healthUrl + path)).status;

describe('the controller', () => {
  const offline = ['controller', '--metrics-bind-address=0', '--health-probe-bind-address=0'];

  it.each([
    { args: () => ['--leader-elekt'], want: /unknown option '--leader-elekt'.*--leader-elect/ },
    { args: () => ['--leader-elect-lease-duration=15'], want: /--leader-elect-lease-duration.*such as 30s/ },
    {
      args: () => ['--leader-elect-renew-deadline=1m'],
      want: /each longer than the one before: --leader-elect-retry-period/,
    },
    { args: () => ['--namespace=Two\nLines'], want: /--namespace: .* is not the name of a namespace/ },
    { args: () => ['--kubeconfig', lab.workspace.path('absent')], want: /cannot use kubeconfig .*absent: ENOENT/ },
    {
      args: () => ['--kubeconfig', lab.workspace.write('broken', 'a: [\n')],
      want: /broken: line \d is not valid YAML/,
    },
    {
      args: () => [`--metrics-bind-address=127.0.0.1:${lab.controlPlane.port}`],
      want: /--metrics-bind-address.*in use/,
    },
  ])('ends with one line: $want', async ({ args, want }) => {
    const { code, stderr } = await lab.rekindle([...offline, ...args()], {
      env: { REKINDLE_WEBHOOK_BIND_ADDRESS: '0' },
    });
    expect([code, stderr]).toEqual([1, expect.stringMatching(/^error: .*\n$/)]);
    expect(stderr).toMatch(want);
  });

  it('serves probes and metrics, logs JSON, and passes the lead on when it is stopped', async () => {
    // So long that only a release can explain the takeover.
    const args = [
      '--leader-elect-lease-duration=1h',
      '--leader-elect-renew-deadline=1m',
      '--leader-elect-retry-period=200ms',
    ];
    const first = await lab.startController({ args });
    await untilLeads(first);
    const standby = await lab.startController({ args });
    expect(await Promise.all(['/healthz', '/readyz', '/other'].map((path) => probe(standby, path)))).toEqual([
      200, 200, 404,
    ]);
    expect(await standby.metrics()).toMatch(/^process_resident_memory_bytes \d+$[^]*^rekindle_leader 0$/m);

    expect(await first.terminate()).toBe(0);
    await untilLeads(standby);
    const lines = first
      .log()
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(lines[0]).toMatchObject({ level: 'info', time: expect.stringMatching(/^\d{4}-.*Z$/), msg: 'starting' });
    expect(lines.slice(-2)).toMatchObject([
      { msg: 'no longer the leader', cause: 'stopping on SIGTERM' },
      { msg: 'stopped' },
    ]);
    expect(await standby.terminate()).toBe(0);
  });

  it('is replaced by a standby when it freezes, and stands down when it wakes', async () => {
    const args = [
      '--leader-elect-lease-duration=5s',
      '--leader-elect-renew-deadline=4s',
      '--leader-elect-retry-period=200ms',
    ];
    const first = await lab.startController({ args, env: { POD_NAME: 'first' } });
    await untilLeads(first);
    first.signal('SIGSTOP');
    const standby = await lab.startController({
      args: ['--leader-elect-retry-period=200ms'],
      env: { POD_NAME: 'standby' },
    });
    await untilLeads(standby);
    first.signal('SIGCONT');
    await lab.eventually(() => expect(first.log()).toContain('the leader Lease was not renewed in time'));
    await lab.eventually(async () => expect(await leads(first)).toBe(false));
    expect((await leaderLease())?.spec?.holderIdentity).toMatch(/^standby_/);
    expect([await first.terminate(), await standby.terminate()]).toEqual([0, 0]);
  });

  it('stops cleanly while the API server is silent', async () => {
    const controller = await lab.startController();
    await untilLeads(controller);
    lab.controlPlane.apiServer.signal('SIGSTOP');
    const code = await controller.terminate().finally(() => lab.controlPlane.apiServer.signal('SIGCONT'));
    expect(code).toBe(0);
    expect(controller.log()).toContain('cannot release the leader Lease');
    await lab.api.delete(leases, { namespace: DEFAULT_NAMESPACE, name: LEADER_LEASE });
  });
});

it('records an event that the API server accepts', async () => {
  const subject = await lab.api.create(configMaps, { metadata: { namespace: 'default', name: `${'a'.repeat(49)}.b` } });
  const recorder = new EventRecorder({ api: lab.api, clock, log: recordedLog() });
  recorder.record(configMaps, subject, { type: 'Normal', reason: 'Tested', message: 'x'.repeat(5000) });
  await recorder.flush();
  const found = await list(lab.api, events, { fieldSelector: `involvedObject.uid=${subject.metadata.uid}` });
  expect(found).toMatchObject([{ reason: 'Tested' }]);
});

it('keeps a cache of several pages, and a leader, across a restart of the API server', async () => {
  const ref = (name: string) => ({ namespace: 'kube-node-lease', name });
  const add = (name: string) => lab.api.create(configMaps, { metadata: ref(name) });
  for (let batch = 0; batch < 10; batch++)
    await Promise.all(Array.from({ length: 26 }, (_, i) => add(`c-${batch}-${i}`)));
  const cache = new Cache(
    { resource: configMaps, query: { namespace: 'kube-node-lease' } },
    { api: lab.api, clock, log: recordedLog() },
  );
  const stop = new AbortController();
  const running = cache.run(stop.signal);
  try {
    await lab.eventually(() => expect([cache.size, cache.problem]).toEqual([260, undefined]));
    const controller = await lab.startController();
    await untilLeads(controller);

    await lab.controlPlane.apiServer.kill();
    await lab.eventually(() => expect(cache.problem).toMatch(/cannot reach the API server/));
    expect(await probe(controller, '/healthz')).toBe(200);
    await lab.controlPlane.start();
    const back = Date.now();

    await add('new');
    await lab.api.delete(configMaps, ref('c-0-0'));
    const has = (name: string) => cache.get(`kube-node-lease/${name}`) !== undefined;
    await lab.eventually(() => expect([has('new'), has('c-0-0'), cache.size]).toEqual([true, false, 260]));
    await lab.waitFor('a renewal', leaderLease, { until: ({ spec }) => Date.parse(spec!.renewTime!) > back });
    await untilLeads(controller);
  } finally {
    stop.abort();
    await running;
  }
});
