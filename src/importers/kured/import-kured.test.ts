import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { schedule } from '../../api/schedule.js';
import { compileSchedule } from '../../decisions/calendar/calendar.js';
import { UserError } from '../../utils/errors.js';
import { importKured } from './import-kured.js';
import { KURED_FLAGS, kindOfFlag } from './kured-flags.js';

async function imported(documents: unknown, { vars = {}, ...options } = {}) {
  const { translation, warnings, errors } = importKured([documents].flat(), {
    ...options,
    var: new Map(Object.entries(vars)),
  });
  const { policy, values } = translation ?? {};
  return { spec: policy?.spec, name: policy?.metadata.name, ...values, warnings, errors };
}

const saying = (...texts: string[]) => texts.map((text) => expect.stringContaining(text));
const fromValues = (configuration: object, rest = {}, options = {}) => imported({ configuration, ...rest }, options);

function daemonSet(args: string[], { env = [], ...container } = {}, pod = {}) {
  const mount = { name: 'run', mountPath: '/var/run' };
  const kured = {
    name: 'kured',
    args,
    env: [{ name: 'KURED_NODE_ID', value: 'a' }, ...env],
    volumeMounts: [mount],
    ...container,
  };
  const spec = {
    containers: [kured],
    volumes: [{ name: 'run', hostPath: { path: '/var/run' } }],
    tolerations: [{ operator: 'Exists' }],
    ...pod,
  };
  return { kind: 'DaemonSet', metadata: { name: 'kured', namespace: 'ops' }, spec: { template: { spec } } };
}

const release = (spec: object, version = '5.6.0') => ({
  kind: 'HelmRelease',
  metadata: { name: 'patching', namespace: 'ops' },
  spec: { chart: { spec: { chart: 'kured', version } }, ...spec },
});
const application = (helm: object) => ({
  kind: 'Application',
  metadata: { name: 'kured' },
  spec: {
    sources: [{ ref: 'values' }, { chart: 'kured', targetRevision: '6.0.0', helm }],
    destination: { namespace: 'ops' },
  },
});

const applicationSet = (generators: object[], helm: object, chart = 'kured') => ({
  kind: 'ApplicationSet',
  metadata: { name: 'fleet', namespace: 'argocd' },
  spec: {
    generators,
    template: {
      metadata: { name: '{{cluster}}-kured' },
      spec: { source: { chart, helm: { releaseName: 'kured', ...helm } }, destination: { namespace: 'ops' } },
    },
  },
});

it("keeps kured's defaults where ours differ", async () => {
  expect(await imported(daemonSet([]))).toEqual({
    name: 'kured',
    spec: { maxUnavailable: 1, schedule: { timeZone: 'UTC', onClose: 'Finish' }, drain: { timeout: '0s' } },
    agent: { enabled: true, tolerations: [{ operator: 'Exists' }], rebootSentinel: '/var/run/reboot-required' },
    controller: { kuredDaemonSet: 'kube-system/kured' },
    warnings: [],
    errors: [],
  });
});

it('maps the settings', async () => {
  const { spec, agent, errors } = await fromValues({
    ...{
      concurrency: '3',
      annotateNodes: true,
      preferNoScheduleTaint: 'example.com/due',
      lockTtl: '90m',
      lockReleaseDelay: '1.5h',
    },
    ...{ drainDelay: '5s', drainTimeout: '600s', forceReboot: true, drainGracePeriod: '0', drainPodSelector: 'a!=b' },
    ...{ skipWaitForDeleteTimeout: 90, rebootDelay: '1m', blockingPodSelector: ['a=b,c=d', 'e'] },
    ...{ preRebootNodeLabels: ['a=1,b=2'], postRebootNodeLabels: ['a='], prometheusUrl: 'http://prometheus.ops:9090' },
    ...{ alertFilterRegexp: '^Disk', alertFilterMatchOnly: true, alertFiringOnly: true },
    ...{
      period: '0h5m0s',
      rebootSentinel: '/run/due',
      rebootMethod: 'signal',
      rebootSignal: 38,
      rebootCommand: 'kexec -e',
    },
  });
  expect(errors).toEqual([]);
  expect(spec).toEqual({
    nodeSelector: { matchLabels: { 'kubernetes.io/os': 'linux' } },
    ...{
      maxUnavailable: 3,
      annotateNodes: true,
      preferNoScheduleTaint: 'example.com/due',
      lockTtl: '1h30m',
      lockReleaseDelay: '1h30m',
    },
    ...{ rebootDelay: '1m', preRebootNodeLabels: { a: '1', b: '2' }, postRebootNodeLabels: { a: '' } },
    schedule: { timeZone: 'UTC', onClose: 'Finish' },
    drain: {
      delay: '5s',
      timeout: '10m',
      onTimeout: 'Reboot',
      gracePeriodSeconds: 0,
      podSelector: 'a!=b',
      skipWaitForDeleteTimeout: '1m30s',
    },
    blockers: {
      podSelectors: ['a=b,c=d', 'e'],
      prometheus: {
        url: 'http://prometheus.ops:9090',
        alertFilterRegexp: '^Disk',
        filterMatchOnly: true,
        firingOnly: true,
      },
    },
  });
  expect(agent).toMatchObject({
    period: '5m',
    rebootSentinel: '/run/due',
    rebootMethod: 'signal',
    rebootSignal: 38,
    rebootCommand: 'kexec -e',
  });
});

it.each(KURED_FLAGS.filter((flag) => flag !== 'node-id'))('does not drop --%s silently', async (flag) => {
  const samples = [
    [/-time$/, '03:00'],
    [/zone/, 'Asia/Tokyo'],
    [/days/, 'mo'],
    [/labels/, 'a=b'],
    [/url/, 'https://a.example'],
    [/method/, 'signal'],
    [/concurrency|signal|grace|skip/, '7'],
    [/delay|timeout|ttl|period/, '7m'],
    [/sentinel$/, '/var/run/other'],
    [/./, 'other'],
  ];
  const value = kindOfFlag(flag) === 'switch' ? 'true' : samples.find(([pattern]) => pattern.test(flag))[1];
  const result = await imported(daemonSet([`--${flag}=${value}`]));
  expect(result.errors).toEqual([]);
  expect(result).not.toEqual(await imported(daemonSet([])));
});

describe('the window', () => {
  it('is split at midnight, as kured reads it', async () => {
    const { spec, warnings } = await fromValues({
      rebootDays: ['Sa', '0'],
      startTime: '11pm',
      endTime: '3:30',
      timeZone: 'Europe/Oslo',
    });
    expect(spec.schedule.windows).toEqual([
      { days: ['sat', 'sun'], start: '00:00', end: '03:30' },
      { days: ['sat', 'sun'], start: '23:00', end: '24:00' },
    ]);
    expect(warnings).toEqual(saying('not the morning after'));
  });

  it("is open whenever kured's was, but for the one second at its end", async () => {
    const time = fc.oneof(
      fc.nat(23).map((hour) => hour * 3600),
      fc.nat(86_399),
      fc.constant(86_399),
    );
    const clock = (second: number) => new Date(second * 1000).toISOString().slice(11, 19);
    const holds = async (days: number[], start: number, end: number) => {
      const { spec } = await imported(
        daemonSet([`--reboot-days=${days}`, `--start-time=${clock(start)}`, `--end-time=${clock(end)}`]),
      );
      const { calendar } = compileSchedule(schedule.parse(spec.schedule));
      const wrong = [];
      for (let day = 0; day < 7; day++) {
        for (const second of [0, start - 1, start, end - 1, end, end + 1, 86_399].filter((s) => s >= 0 && s < 86_400)) {
          if (second === end && end !== start && end % 60 === 0) continue;
          const inRange = start <= end ? second >= start && second <= end : second >= start || second <= end;
          const now = Date.UTC(2026, 1, 1 + day) + second * 1000;
          if (calendar.periodAt(now).start <= now !== (days.includes(day) && inRange)) wrong.push({ day, second });
        }
      }
      expect(wrong).toEqual([]);
    };
    await fc.assert(fc.asyncProperty(fc.subarray([0, 1, 2, 3, 4, 5, 6], { minLength: 1 }), time, time, holds), {
      seed: 1,
      numRuns: 60,
    });
  });

  it('never opens with a bare --reboot-days, and always with an empty list in the values', async () => {
    expect((await imported(daemonSet(['--reboot-days=']))).spec.paused).toBe(true);
    const { spec, warnings } = await fromValues({ rebootDays: [] });
    expect([spec.paused, spec.schedule.windows, warnings]).toEqual([undefined, undefined, saying('means every day')]);
  });

  it("takes Local from the container's TZ, and asks if a mount decides", async () => {
    const local = (container: object, vars = {}) => imported(daemonSet(['--time-zone=Local'], container), { vars });
    expect(await local({})).toMatchObject({
      spec: { schedule: { timeZone: 'UTC' } },
      warnings: saying('Here that is UTC'),
    });
    expect((await local({ env: [{ name: 'TZ', value: 'Asia/Tokyo' }] })).spec.schedule.timeZone).toBe('Asia/Tokyo');
    const mounted = { volumeMounts: [{ mountPath: '/etc/localtime' }] };
    expect((await local(mounted)).errors).toEqual(saying('--var TZ=VALUE'));
    expect((await local(mounted, { TZ: 'CET' })).spec.schedule.timeZone).toBe('CET');
  });
});

describe("kured's chart", () => {
  it.each([
    { values: { configuration: { 'start-time': '2am' } }, want: 'Did you mean startTime?' },
    { values: { configuration: {}, timeZone: 'CET' }, want: 'Did you mean configuration.timeZone?' },
    { values: { configuration: { drainGracePeriod: 0 } }, want: 'takes the number 0 for unset' },
    { values: { configuration: { forceReboot: 'false', drainTimeout: '1m' } }, want: 'takes any text for true' },
    {
      values: { configuration: { startTime: '12:00', endTime: '05:00' } },
      want: '12:00 is noon, so the window lasts 17h',
    },
    { values: { configuration: { startTime: '3am', endTime: '3am' } }, want: 'one second' },
    { values: { configuration: { period: '12h' } }, want: 'could miss a window' },
    { values: { extraArgs: { 'annotate-nodes': false } }, want: 'so this was on' },
    { values: { extraArgs: { 'reboot-weeks': 1 } }, want: 'extraArgs.reboot-weeks: is not a flag' },
    {
      values: { configuration: { period: '1m' }, extraArgs: { period: '2m' } },
      want: 'overridden by a later extraArgs.period',
    },
    {
      values: { resources: { limits: {} }, podLabels: { a: 'b' } },
      want: "podLabels, resources: about kured's own pods",
    },
    { values: { tolerations: [{ key: 'gpu', operator: 'Exists' }] }, want: 'leave out tainted control-plane nodes' },
  ])('warns: $want', async ({ values, want }) => {
    expect(await imported(values)).toMatchObject({ warnings: saying(want), errors: [] });
  });

  it.each([
    { chartVersion: '5.3.2', kept: true, warned: false },
    { chartVersion: '^5.5.0', kept: false, warned: true },
    { chartVersion: '5.x', kept: true, warned: true },
    { chartVersion: undefined, kept: true, warned: true },
    { chartVersion: '5.4.1', useRebootSentinelHostPath: false, kept: true, warned: false },
  ])('$chartVersion keeps the sentinel command: $kept', async ({ chartVersion, kept, warned, ...rest }) => {
    const { agent, warnings } = await fromValues({ rebootSentinelCommand: 'check', ...rest }, {}, { chartVersion });
    expect([agent.rebootSentinelCommand, agent.rebootSentinel]).toEqual(
      kept ? ['check', undefined] : [undefined, '/var/run/reboot-required'],
    );
    expect(warnings).toEqual(warned ? saying('drops this command') : []);
  });

  it('is found in a wrapper chart, under an alias too, and layers several documents', async () => {
    const inner = { configuration: { concurrency: 2, annotateNodes: true } };
    expect((await imported({ global: {}, infra: { patcher: inner } })).spec.maxUnavailable).toBe(2);
    const { spec, warnings } = await imported([
      { kured: inner },
      { other: 1 },
      { kured: { configuration: { concurrency: 4 } } },
    ]);
    expect([spec.maxUnavailable, spec.annotateNodes, warnings]).toEqual([4, true, saying('document 2')]);
  });

  it('turns one term of affinity into the selector, and warns of more', async () => {
    const term = { matchExpressions: [{ key: 'pool', operator: 'NotIn', values: ['db'] }] };
    const affinity = (...nodeSelectorTerms: object[]) => ({
      nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } },
    });
    const one = await imported({ nodeSelector: { 'kubernetes.io/os': null, patch: true }, affinity: affinity(term) });
    expect(one.spec.nodeSelector).toEqual({ matchLabels: { patch: 'true' }, ...term });
    const two = await imported({ affinity: affinity(term, term) });
    expect([two.agent.affinity, two.warnings]).toEqual([affinity(term, term), saying('keep agent.affinity')]);
  });
});

describe('a DaemonSet', () => {
  it('has flags in command and args, in either form, and $(VARIABLES)', async () => {
    const container = { command: ['/usr/bin/kured', '--concurrency', '2'], env: [{ name: 'NS', value: 'ops' }] };
    const result = await imported(
      daemonSet(
        ['--annotate-nodes', '--ds-namespace=$(NS)', '--reboot-command=sh -c "kill $(cat x) $$(NS)"'],
        container,
      ),
    );
    expect(result).toMatchObject({
      spec: { maxUnavailable: 2, annotateNodes: true },
      agent: { rebootCommand: 'sh -c "kill $(cat x) $(NS)"' },
      controller: { kuredDaemonSet: 'ops/kured' },
    });
  });

  it.each([
    { image: 'kured:1.16.1', want: { maxUnavailable: 2, days: ['mon'] } },
    { image: 'registry.example:5000/kured:1.16.2-amd64', want: { maxUnavailable: 3, days: ['mon', 'tue'] } },
  ])('follows the precedence of $image', async ({ image, want }) => {
    const env = [
      { name: 'KURED_CONCURRENCY', value: '3' },
      { name: 'KURED_REBOOT_DAYS', value: 'tu' },
    ];
    const { spec, warnings } = await imported(daemonSet(['--concurrency=2', '--reboot-days=mo'], { image, env }));
    expect({ maxUnavailable: spec.maxUnavailable, days: spec.schedule.windows[0].days }).toEqual(want);
    expect(warnings[0]).toContain('is overridden by');
  });

  it('keeps the blocker that kured ignored in its environment', async () => {
    const { spec, warnings } = await imported(
      daemonSet([], { env: [{ name: 'KURED_BLOCKING_POD_SELECTOR', value: 'a=b' }] }),
    );
    expect([spec.blockers, warnings]).toEqual([{ podSelectors: ['a=b'] }, saying('kured ignores this variable')]);
  });

  it("finds the sentinel's path on the host", async () => {
    const volumeMounts = [{ name: 'run', mountPath: '/sentinel/', subPath: 'patches' }];
    const path = async (file: string, image?: string) =>
      imported(daemonSet([`--reboot-sentinel=${file}`], { volumeMounts, image }));
    expect((await path('/sentinel/due')).agent.rebootSentinel).toBe('/var/run/patches/due');
    expect(await path('/sentinel2/due')).toMatchObject({
      agent: { rebootSentinel: '/sentinel2/due' },
      warnings: saying('never saw it'),
    });
    expect(await path('/run/due', 'kured:1.14.0')).toMatchObject({
      agent: { rebootSentinel: '/run/due' },
      warnings: [],
    });
  });

  it('leaves out a sentinel command that works backwards', async () => {
    const { agent, warnings } = await imported(
      daemonSet(['--reboot-sentinel-command=/usr/bin/needs-restarting --reboothint']),
    );
    expect([agent.rebootSentinelCommand, agent.rebootSentinel, warnings]).toEqual([
      undefined,
      undefined,
      saying('wrong way round'),
    ]);
  });

  it('reads literal quotes as they were meant', async () => {
    const { spec, warnings } = await imported(daemonSet(['--reboot-days="tu,th"']));
    expect([spec.schedule.windows[0].days, warnings]).toEqual([['tue', 'thu'], saying('quotes')]);
  });

  it('names every bad value, and gives no policy', async () => {
    const args = [
      '--time-zone=PST',
      '--reboot-days=mon-fri',
      '--lock-ttl=1d',
      '--pre-reboot-node-labels=a',
      '--reboot-command=a "b',
    ];
    const { spec, errors } = await imported(daemonSet(args));
    expect([spec, errors.map((error) => error.split(':')[0]).sort()]).toEqual([
      undefined,
      args.map((arg) => arg.split('=')[0]).sort(),
    ]);
    expect((await imported(daemonSet(['--blocking-pod-selector=a in']))).errors).toEqual(
      saying('spec.blockers.podSelectors[0]'),
    );
    expect((await imported(daemonSet([], { command: ['sh', '-c', 'kured $FLAGS'] }))).errors).toEqual(
      saying('another program'),
    );
  });

  it('must be chosen among several', async () => {
    const both = [daemonSet([]), { ...daemonSet(['--concurrency=2']), metadata: { name: 'gpu', namespace: 'ops' } }];
    await expect(imported(both)).rejects.toThrow('ops/gpu, ops/kured. Choose one with --daemonset');
    expect(await imported(both, { daemonset: 'ops/gpu' })).toMatchObject({ name: 'gpu', spec: { maxUnavailable: 2 } });
    await expect(imported({ kind: 'Service' })).rejects.toThrow('found no kured here');
  });
});

describe('GitOps objects', () => {
  it.each(['${TZ}', '${TZ:=UTC}', '{{ TZ }}', '$(TZ)'])('never guesses %s', async (timeZone) => {
    const object = release({ values: { configuration: { timeZone } } });
    expect(await imported(object)).toMatchObject({
      spec: undefined,
      errors: saying('configuration.timeZone: the value of the variable TZ'),
    });
    expect((await imported(object, { vars: { TZ: 'Asia/Tokyo' } })).spec.schedule.timeZone).toBe('Asia/Tokyo');
  });

  it('asks for variables in switches and in the node set, but not where they do not matter', async () => {
    const values = {
      configuration: { forceReboot: '${FORCE}', logFormat: '${LOG}' },
      nodeSelector: { pool: '${POOL}' },
    };
    expect((await imported(release({ values }))).errors).toEqual(saying('POOL', 'FORCE'));
    const { spec } = await imported(release({ values }), { vars: { FORCE: 'false', POOL: 'a' } });
    expect([spec.drain.onTimeout, spec.nodeSelector.matchLabels.pool]).toEqual([undefined, 'a']);
  });

  it('needs the sources of valuesFrom, or leave to skip them', async () => {
    const object = release({
      valuesFrom: [{ kind: 'ConfigMap', name: 'base' }],
      values: { configuration: { concurrency: 2 } },
    });
    expect((await imported(object)).errors).toEqual(saying('ConfigMap base may hold settings'));
    expect(await imported(object, { skipMissing: true })).toMatchObject({
      errors: [],
      warnings: saying('ConfigMap base'),
    });
    const base = { configuration: { concurrency: 5, annotateNodes: true } };
    for (const source of [
      base,
      { kind: 'ConfigMap', metadata: { name: 'base' }, data: { 'values.yaml': JSON.stringify(base) } },
    ]) {
      expect(await imported([object, source])).toMatchObject({
        spec: { maxUnavailable: 2, annotateNodes: true },
        controller: { kuredDaemonSet: 'ops/patching-kured' },
      });
    }
  });

  it("reads Argo CD's values text and parameters", async () => {
    const parameters = [
      { name: 'configuration.rebootDays', value: '{mo,tu}' },
      { name: 'configuration.rebootDays[1]', value: 'fr' },
      { name: 'nodeSelector.a\\.b/c', value: 'd' },
    ];
    expect(await imported(application({ values: 'configuration:\n  endTime: 06:00', parameters }))).toMatchObject({
      spec: {
        schedule: { windows: [{ days: ['mon', 'fri'], end: '06:00' }] },
        nodeSelector: { matchLabels: { 'a.b/c': 'd' } },
      },
      controller: { kuredDaemonSet: 'ops/kured' },
    });
    expect((await imported(application({ valueFiles: ['$values/kured.yaml'] }))).errors).toEqual(
      saying('$values/kured.yaml'),
    );
  });
});

describe('an ApplicationSet', () => {
  const helm = { values: 'configuration:\n  timeZone: {{ .zone }}' };
  const list = (...elements: object[]) => ({ list: { elements } });
  const [oslo, lima] = [
    { cluster: 'a', zone: 'Europe/Oslo' },
    { cluster: 'b', zone: 'America/Lima' },
  ];

  it.each([
    { name: 'its one element', generators: [list(oslo)] },
    { name: 'elements that agree', generators: [list(oslo, { ...oslo, cluster: 'c' })] },
    { name: 'the element that --var chooses', generators: [list(lima, oslo)], vars: { cluster: 'a' } },
    { name: 'a list in a matrix', generators: [{ matrix: { generators: [{ clusters: {} }, list(oslo)] } }] },
    { name: '--var', generators: [{ clusters: {} }], vars: { '.zone': 'Europe/Oslo' } },
    {
      name: "kured's element among those of other charts",
      generators: [list({ ...lima, app: { chart: 'web' } }, { ...oslo, app: { chart: 'kured' } })],
      chart: '{{.app.chart}}',
    },
  ])('takes its parameters from $name', async ({ generators, chart, vars }) => {
    expect(await imported(applicationSet(generators, helm, chart), { vars })).toMatchObject({
      spec: { schedule: { timeZone: 'Europe/Oslo' } },
      controller: { kuredDaemonSet: 'ops/kured' },
      errors: [],
    });
  });

  it.each([
    { name: 'elements differ', generators: [list(oslo, lima)], helm },
    { name: 'another generator may differ', generators: [list(oslo), { clusters: {} }], helm },
    { name: 'all values are one parameter', generators: [{ git: {} }], helm: { values: '{{.zone}}' } },
  ])('asks for a parameter where $name', async ({ generators, helm }) => {
    const { spec, errors } = await imported(applicationSet(generators, helm));
    expect([spec, errors[0]]).toEqual([undefined, expect.stringContaining('--var .zone=VALUE')]);
  });

  it.each([
    { origin: 'spec.templatePatch', more: { templatePatch: 'spec: {}' } },
    { origin: 'spec.generators', more: { generators: [{ list: { elements: [oslo], template: { spec: { a: 1 } } } }] } },
  ])('warns that $origin may change the template', async ({ origin, more }) => {
    const set = applicationSet([list(oslo)], helm);
    expect((await imported({ ...set, spec: { ...set.spec, ...more } })).warnings).toEqual(saying(origin));
  });
});

describe('scraping', () => {
  const labels = { release: 'prometheus' };
  const monitor = (name: string) => ({
    kind: 'ServiceMonitor',
    metadata: { name, labels: { ...labels, 'app.kubernetes.io/managed-by': 'Helm', 'helm.sh/chart': 'kured-5' } },
    spec: { endpoints: [{ interval: '30s' }] },
  });

  it.each([
    { name: "the chart's values", input: { metrics: { create: true, labels, interval: '30s' } } },
    { name: 'a ServiceMonitor beside the DaemonSet', input: [daemonSet([]), monitor('web'), monitor('kured')] },
  ])('is carried over from $name', async ({ input }) => {
    const { serviceMonitor, warnings } = await imported(input);
    expect(serviceMonitor).toEqual({ enabled: true, labels, interval: '30s' });
    expect(warnings.join()).not.toContain('metrics');
  });

  it.each([{ input: { metrics: { create: false, labels } } }, { input: [daemonSet([]), monitor('web')] }])(
    'stays off if it was off',
    async ({ input }) => {
      expect(await imported(input)).not.toHaveProperty('serviceMonitor');
    },
  );

  it('warns of what our chart cannot take', async () => {
    const result = await imported({ metrics: { create: true, interval: '1d', namespace: 'mon', scrapeTimeout: '5s' } });
    expect(result.serviceMonitor).toEqual({ enabled: true });
    expect(result.warnings).toEqual(saying('interval', 'namespace', 'scrapeTimeout'));
  });
});

describe('secrets', () => {
  const fromSecret = (name: string) => ({ name, valueFrom: { secretKeyRef: { name: 'chat', key: 'hook' } } });
  const secret = {
    kind: 'Secret',
    metadata: { name: 'chat' },
    stringData: { hook: 'hunter2', KURED_NOTIFY_URL: 'hunter2' },
  };

  it.each([
    { name: 'a variable', input: daemonSet([], { env: [fromSecret('KURED_NOTIFY_URL')] }), key: 'hook' },
    { name: 'a flag', input: daemonSet(['--slack-hook-url=$(HOOK)'], { env: [fromSecret('HOOK')] }), key: 'hook' },
    { name: 'envFrom', input: daemonSet([], { envFrom: [{ secretRef: { name: 'chat' } }] }), key: 'KURED_NOTIFY_URL' },
    {
      name: 'valuesFrom',
      input: release({
        valuesFrom: [{ kind: 'Secret', name: 'chat', valuesKey: 'hook', targetPath: 'configuration.notifyUrl' }],
      }),
      key: 'hook',
    },
  ])('names the Secret behind $name', async ({ input, key }) => {
    const result = await imported([input, secret]);
    expect(result.spec.notifications).toEqual([{ secretName: 'chat', key }]);
    expect(JSON.stringify(result)).not.toContain('hunter2');
  });

  it('keeps written URLs out of the policy and the messages', async () => {
    const urls = [
      '--notify-url=matrix://:hunter2@host',
      '--slack-hook-url=https://h/hunter2',
      '--prometheus-url=https://me:hunter2@p.example',
    ];
    const result = await imported(
      daemonSet([...urls, '--other=hunter2', 'hunter2', '--message-template-uncordon=✅ %s']),
    );
    expect(result.spec).toMatchObject({
      notifications: [{ secretName: 'kured-notify', key: 'url', messages: { back: '✅ %s' } }],
      blockers: { prometheus: { secretName: 'kured-prometheus' } },
    });
    expect(result.warnings).toEqual(
      expect.arrayContaining(saying('create secret generic kured-notify', 'cannot send to this URL')),
    );
    expect(JSON.stringify([result, await imported(daemonSet(['--prometheus-url=me:hunter2@p']))])).not.toContain(
      'hunter2',
    );
  });

  it('copies no value of a Secret into another setting', async () => {
    const result = await imported([daemonSet(['--drain-pod-selector=a=$(X)'], { env: [fromSecret('X')] }), secret]);
    expect(result.errors).toEqual(saying('--var X=VALUE'));
  });
});

it('gives a policy, errors or its own exception for any input', async () => {
  const key = fc.constantFrom(
    ...[
      'configuration',
      'extraArgs',
      'extraEnvVars',
      'nodeSelector',
      'tolerations',
      'affinity',
      'kured',
      'name',
      'value',
      'valueFrom',
    ],
    ...[
      'rebootDays',
      'timeZone',
      'notifyUrl',
      'rebootSentinel',
      'period',
      'values',
      'valuesFrom',
      'targetPath',
      'parameters',
      '__proto__',
    ],
  );
  const leaf = fc.oneof(
    fc.jsonValue({ maxDepth: 0 }),
    fc.constantFrom('${A}', '$(A)', 'KURED_PERIOD', 'a[1]', '"', 'x'.repeat(1e5)),
  );
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 4 },
      leaf,
      fc.array(tie('tree'), { maxLength: 2 }),
      fc.dictionary(key, tie('tree'), { maxKeys: 4 }),
    ),
  }));
  const fields = fc.dictionary(key, tree, { maxKeys: 4 });
  const args = fc.array(fc.tuple(fc.constantFrom(...KURED_FLAGS), leaf).map(([flag, value]) => `--${flag}=${value}`));
  const inputs = fc.oneof(
    fields,
    fields.map((spec) => release(spec)),
    fields.map(application),
    fc.tuple(tree, fields).map(([elements, helm]) => applicationSet([{ list: { elements } }], helm)),
    tree.map((metrics) => ({ metrics })),
    args.map((words) => daemonSet(words)),
  );
  const holds = (input: unknown) =>
    imported(input).then(
      ({ spec, errors }) => (spec === undefined) === errors.length > 0,
      (error) => error instanceof UserError,
    );
  await fc.assert(fc.asyncProperty(inputs, holds), { seed: 1, numRuns: 600 });
});
