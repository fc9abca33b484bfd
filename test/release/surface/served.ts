import { get } from 'node:https';
import type { Lab } from '../../../src/lab/lab.js';
import { addFenceAgents, CONTROLLER_FLAGS, readFixtures, RESOURCES } from '../fixture.js';
import { loadFixtures, nodeName } from '../load.js';

export const NO_SERIES = 'has no series';

/** Together they give every metric a series, and none of them moves on. */
const WORLD = [
  'reboot/held',
  'reboot/done',
  'reboot-request/done',
  'reboot-failed/failed',
  'fence-off/left-off',
  'device-check/finished',
];
const [HELD, DONE, QUEUED, FAILED, LEFT_OFF, CHECKED] = WORLD.map(nodeName);

const POLICY = `apiVersion: rekindle.dev/v1alpha1
kind: RebootPolicy
metadata: { name: sample }
spec:
  schedule: { windows: [{ start: '02:00', end: '04:00' }] }
  rules: [{ files: [/etc/app.conf], actions: [{ type: Restart, unit: app.service }] }]
`;

function metricLines(server: string, text: string): string[] {
  // The others are Node.js's own.
  const types = [...text.matchAll(/^# TYPE ((?:rekindle|kured)_\w+) (\w+)$/gm)];
  return types.flatMap(([, name, type]) => {
    const what = `metric ${server} ${name}`;
    const series = text.match(new RegExp(`^${name}(_bucket)?[{ ].*`, 'gm')) ?? [];
    const labels = series.flatMap((line) => [...line.matchAll(/[{,](\w+)="/g)].map(([, label]) => label));
    return [
      `${what}: ${type}`,
      ...(series.length === 0 ? [`${what}: ${NO_SERIES}`] : []),
      ...labels.map((label) => `${what}: label ${label}`),
    ];
  });
}

function keyLines(what: string, value: unknown): string[] {
  if (value === null) return [];
  if (Array.isArray(value)) return value.flatMap((item) => keyLines(`${what}[]`, item));
  if (typeof value !== 'object') return [`${what}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, child]) => keyLines(`${what}.${key}`, child));
}

function commandsWithJson({ workspace }: Lab): [string, string[]][] {
  const policy = workspace.write('samples/policy.yaml', POLICY);
  const invalid = workspace.write('samples/invalid.yaml', POLICY.replace('02:00', 'noon'));
  const tree = (name: string) => workspace.write(`samples/${name}/etc/app.conf`, name).replace('/etc/app.conf', '');
  return [
    ['status', []],
    ['explain', [HELD]],
    ['explain', [FAILED]],
    ['explain', [LEFT_OFF]],
    ['forecast', []],
    ['hold', [HELD]],
    ['release', [DONE]],
    ['resume', [DONE]],
    ['reboot', [DONE, '--dry-run']],
    ['fence check', [CHECKED, '--cached']],
    ['validate', [invalid]],
    ['windows', [policy]],
    ['diff', [tree('old'), tree('new'), '--policy', policy]],
  ];
}

async function outputLines(lab: Lab): Promise<string[]> {
  const lines: string[] = [];
  for (const [command, args] of commandsWithJson(lab)) {
    const { stdout, stderr } = await lab.rekindle([...command.split(' '), ...args, '-o', 'json']);
    if (!stdout) throw new Error(`rekindle ${command} printed no JSON: ${stderr}`);
    lines.push(...keyLines(`json rekindle ${command} `, JSON.parse(stdout)));
  }
  return lines;
}

async function routeLines(server: string, origin: string): Promise<string[]> {
  const lines = ['/metrics', '/healthz', '/readyz'].map(async (path) => {
    const reply = await fetch(origin + path);
    const text = await reply.text();
    if (!reply.ok) return [];
    return [`route ${server}: ${path}`, ...metricLines(server.replace(/ .*/, ''), text)];
  });
  return (await Promise.all(lines)).flat();
}

/** The webhook refuses a GET, but with another code than for a path that it does not know. */
function webhookLines(address: string): Promise<string[]> {
  return new Promise((resolve, reject) => {
    get(`https://${address}/validate`, { rejectUnauthorized: false, agent: false }, (reply) => {
      resolve(reply.resume().statusCode === 404 ? [] : ['route controller webhook: /validate']);
    }).on('error', reject);
  });
}

/** Starts a controller and one agent. The result lists their routes and metrics, and the keys of `-o json`. */
export async function startServing(lab: Lab, release: string): Promise<() => Promise<string[]>> {
  const address = async () => `127.0.0.1:${await lab.workspace.ports.reserve()}`;
  const [agent, webhook] = [await address(), await address()];
  const fixtures = new Map([...readFixtures(release)].filter(([name]) => WORLD.includes(name)));
  addFenceAgents(lab);
  const loaded = await loadFixtures(lab, fixtures, ['--metrics-bind-address', agent]);
  loaded.get('reboot/held')!.machine.agent.launch();

  const hour = (later: number) => `${(new Date().getUTCHours() + later) % 24}:00`;
  const schedule = { windows: [{ start: hour(6), end: hour(7) }] };
  const spec = { notifications: [{ secretName: 'chat' }], schedule };
  await lab.api.patch(RESOURCES.policy, { name: QUEUED }, { spec });
  await lab.api.patch(RESOURCES.nodeReboot, { name: QUEUED }, { spec: { request: { id: 'another' } } });
  const backOff = { reason: 'DrainTimedOut', message: '', attempts: 1, until: new Date(Date.now() + 3_600_000) };
  await lab.api.patch(RESOURCES.nodeReboot, { name: HELD }, { status: { backOff } }, { subresource: 'status' });
  const controller = await lab.startController({ args: [...CONTROLLER_FLAGS, '--webhook-bind-address', webhook] });

  return async () => {
    const lines = [
      ...(await routeLines('controller metrics', new URL(controller.metricsUrl).origin)),
      ...(await routeLines('controller health', controller.healthUrl)),
      ...(await routeLines('agent', `http://${agent}`)),
      ...(await webhookLines(webhook)),
      ...(await outputLines(lab)),
    ];
    return [...new Set(lines)].sort();
  };
}
