import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:https';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { configMaps, secrets } from '../../src/api/builtin.js';
import { DEFAULT_NAMESPACE } from '../../src/api/install.js';
import { prometheusBlocker } from '../../src/api/prometheus-blocker.js';
import { createPrometheus } from '../../src/controllers/reboot/prometheus.js';
import { matches, parseSelector } from '../../src/decisions/selector.js';
import { hasStatus } from '../../src/kube/api-error.js';
import { list } from '../../src/kube/list.js';
import { LabPrometheus, promtool } from '../rigs/prometheus.js';
import { systemClock } from '../../src/utils/clock.js';
import { useLab } from './support/lab.js';

const lab = useLab({ workloads: false, install: false });

describe('a real Prometheus', () => {
  const PASSWORD = 'open sesame';
  const PASSWORD_HASH = '$2b$04$abcdefghijklmnopqrstuu/LVz6MZlItEy42I2juLihZ66HnQx/cy';
  const TOKEN = 'token-of-the-proxy';
  const rules = [
    { alert: 'Watchdog', expr: 'vector(1)' },
    { alert: 'DiskFull', expr: 'vector(1)' },
    { alert: 'SlowRebuild', expr: 'vector(1)', for: '1h' },
    { alert: 'Quiet', expr: 'vector(1) > 1' },
    { record: 'ceph_health_status', expr: 'vector(1)' },
  ];
  const ALL_ALERTS = ['alerts DiskFull, SlowRebuild, Watchdog are active'];
  let open: LabPrometheus;
  let guarded: LabPrometheus;
  let proxy: ReturnType<typeof createServer>;
  let proxyUrl: string;
  let ca: string;

  const client = () => createPrometheus({ api: lab.api, clock: systemClock, namespace: DEFAULT_NAMESPACE });
  const blockers = (spec: object) => client().blockers(prometheusBlocker.parse(spec), lab.workspace.signal);

  async function withSecret(name: string, values: Record<string, string>) {
    const data = Object.fromEntries(Object.entries(values).map(([key, value]) => [key, btoa(value)]));
    await lab.api.create(secrets, { metadata: { namespace: DEFAULT_NAMESPACE, name }, data });
    return { secretName: name };
  }

  beforeAll(async () => {
    await lab.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: DEFAULT_NAMESPACE } });
    // The API server's certificate is valid for loopback, and its file ends with the private CA that signed it.
    const [cert_file, key_file] = ['crt', 'key'].map((suffix) => lab.workspace.path(`certs/apiserver.${suffix}`));
    ca = readFileSync(cert_file, 'utf8');
    const webConfig = { tls_server_config: { cert_file, key_file }, basic_auth_users: { reader: PASSWORD_HASH } };
    [open, guarded] = await Promise.all([
      LabPrometheus.start(lab.workspace, { rules }),
      LabPrometheus.start(lab.workspace, { rules, webConfig }),
    ]);
    // Prometheus itself knows no tokens: a proxy in front of it checks them.
    proxy = createServer({ cert: ca, key: readFileSync(key_file) }, (incoming, outgoing) => {
      if (incoming.headers.authorization !== `Bearer ${TOKEN}`) return void outgoing.writeHead(403).end();
      const path = incoming.url.replace('/tenant', '');
      request(open.url + path, (reply) => reply.pipe(outgoing.writeHead(reply.statusCode))).end();
    });
    const port = await lab.workspace.ports.reserve();
    await new Promise<void>((resolve) => proxy.listen(port, '127.0.0.1', resolve));
    proxyUrl = `https://127.0.0.1:${port}/tenant/`;
    await lab.eventually(async () => expect(await open.query('ALERTS or ceph_health_status')).toHaveLength(4));
  }, 600_000);

  afterAll(() => void proxy?.close());

  it.each([
    { name: 'pending and firing alerts block', spec: {}, want: ALL_ALERTS },
    { name: 'firingOnly', spec: { firingOnly: true }, want: ['alerts DiskFull, Watchdog are active'] },
    { name: 'a filter', spec: { alertFilterRegexp: '^Watchdog$|Slow' }, want: ['alert DiskFull is active'] },
    { name: 'filterMatchOnly', spec: { alertFilterRegexp: 'Quiet', filterMatchOnly: true }, want: [] },
    {
      name: 'a query with a result blocks',
      spec: { alertFilterRegexp: '.', queries: ['ceph_health_status > 0', 'ceph_health_status > 1'] },
      want: ['query "ceph_health_status > 0" has a result'],
    },
    {
      name: 'a query too long for a URL',
      spec: { alertFilterRegexp: '.', queries: [`ceph_health_status{a!="${'&'.repeat(4000)}"}`] },
      want: [expect.stringMatching(/^query "ceph_health_status.*" has a result$/)],
    },
    {
      name: 'a query that cannot be parsed blocks',
      spec: { alertFilterRegexp: '.', queries: ['up >'] },
      want: [expect.stringMatching(/^cannot ask Prometheus for query "up >": .*parse error/)],
    },
    {
      name: 'a scalar blocks',
      spec: { alertFilterRegexp: '.', queries: ['1 > bool 2'] },
      want: [expect.stringContaining('it gives a scalar')],
    },
  ])('$name', async ({ spec, want }) => {
    expect(await blockers({ url: open.url, ...spec })).toEqual(want);
  });

  it('takes no alerts for an all-clear only from a server that has data', async () => {
    const server = await LabPrometheus.start(lab.workspace);
    const { url } = server;
    expect(await blockers({ url })).toEqual([expect.stringContaining('has no data at all')]);

    await server.configure({ rules: [{ record: 'pushed', expr: 'vector(1)' }] });
    await lab.eventually(async () => expect(await blockers({ url })).toEqual([]));
  });

  it('names the verify queries that have no result', async () => {
    const spec = prometheusBlocker.parse({ url: open.url });
    const queries = ['ceph_health_status == 1', 'ceph_health_status == 0'];
    expect(await client().unmet(spec, queries, lab.workspace.signal)).toEqual([
      'query "ceph_health_status == 0" has no result',
    ]);
  });

  it('logs in with a token, trusting the given CA', async () => {
    const spec = await withSecret('token', { url: proxyUrl, token: `${TOKEN}\n`, 'ca.crt': ca });
    expect(await blockers(spec)).toEqual(ALL_ALERTS);
  });

  it('logs in with a password, from its keys or from the URL', async () => {
    const inKeys = await withSecret('keys', { url: guarded.url, username: 'reader', password: PASSWORD, 'ca.crt': ca });
    const url = guarded.url.replace('//', `//reader:${encodeURIComponent(PASSWORD)}@`);
    const inUrl = await withSecret('in-url', { url, 'ca.crt': ca });
    await lab.eventually(async () => expect(await blockers(inKeys)).toEqual(ALL_ALERTS));
    expect(await blockers(inUrl)).toEqual(ALL_ALERTS);
  });

  it('blocks on a wrong password, an unknown CA or a missing Secret', async () => {
    const wrong = await withSecret('wrong', { url: guarded.url, username: 'reader', password: 'guess', 'ca.crt': ca });
    expect(await blockers(wrong)).toEqual([expect.stringContaining('it refused the login (HTTP 401)')]);
    const noCa = await withSecret('no-ca', { url: proxyUrl, token: TOKEN });
    expect(await blockers(noCa)).toEqual([expect.stringContaining('its certificate is not trusted')]);
    expect(await blockers({ secretName: 'absent' })).toEqual([
      'cannot ask Prometheus: Secret rekindle-system/absent: it does not exist',
    ]);
  });

  it('lets go when the alerts end, and blocks when Prometheus is down', async () => {
    await open.configure({ rules: [], targets: [{ job: 'self', url: open.url }] });
    await lab.eventually(async () => expect(await blockers({ url: open.url })).toEqual([]));
    await lab.eventually(async () => expect(await open.query('up{job="self"} == 1')).toHaveLength(1));
    await open.daemon.kill();
    expect(await blockers({ url: open.url, queries: ['up == 0'] })).toEqual([
      'cannot ask Prometheus: the connection failed (ECONNREFUSED)',
    ]);
  });

  it('comes with promtool', async () => {
    const file = lab.workspace.write('rules.json', JSON.stringify({ groups: [{ name: 'a', rules }] }));
    expect((await promtool(['check', 'rules', file])).stdout).toContain('5 rules found');
  });
});

describe('label selectors', () => {
  const labelSets = [{}, { a: '' }, { a: 'x' }, { a: '7', in: 'in' }, { a: 'y', b: 'x' }, { 'k.io/a': '1', b: '10' }];

  async function selectedByServer(labelSelector: string) {
    try {
      const found = await list(lab.api, configMaps, { namespace: 'kube-public', labelSelector });
      return found.map(({ metadata }) => metadata.name).filter((name) => name.startsWith('set-'));
    } catch (error) {
      if (hasStatus(error, 400)) return 'refused';
      throw error;
    }
  }

  it('are read as the API server reads them', async () => {
    for (const [i, labels] of labelSets.entries()) {
      await lab.api.create(configMaps, { metadata: { namespace: 'kube-public', name: `set-${i}`, labels } });
    }
    const key = fc.constantFrom('a', 'b', 'in', 'k.io/a', 'constructor', 'A', 'K.io/a', '-a', 'a/b/c', '/a');
    const value = fc.constantFrom('', 'x', 'y', '7', '08', 'in', '-1', 'x'.repeat(64), '9'.repeat(19));
    const list = fc.array(value, { maxLength: 3 }).map((values) => `(${values.join(',')})`);
    const requirement = fc.oneof(
      fc.tuple(fc.constantFrom('', '!', '! '), key),
      fc.tuple(key, fc.constantFrom('=', '==', '!=', ' = ', '>', '<'), value),
      fc.tuple(key, fc.constantFrom(' in ', ' notin', '\tin'), list),
    );
    const wellFormed = fc.array(requirement, { maxLength: 2 }).map((all) => all.map((r) => r.join('')).join(','));
    const soup = fc.string({ unit: fc.constantFrom(...'ax=!(),> ', ' in '), maxLength: 7 });
    const texts = new Set(fc.sample(fc.oneof({ arbitrary: wellFormed, weight: 3 }, soup), { numRuns: 900, seed: 1 }));
    const verdicts = [];
    for (const text of texts) {
      const { selector } = parseSelector(text);
      const ours = selector
        ? labelSets.flatMap((labels, i) => (matches(selector, labels) ? `set-${i}` : []))
        : 'refused';
      verdicts.push({ text, ours, theirs: await selectedByServer(text) });
    }
    expect(verdicts.filter(({ ours, theirs }) => String(ours) !== String(theirs))).toEqual([]);
    expect(verdicts.filter(({ theirs }) => theirs !== 'refused').length).toBeGreaterThan(80);
  });
});
