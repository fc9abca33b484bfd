import { spawn } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { nodeReboots, rebootPolicies } from '../../src/api/reboot-resources.js';
import { labEnvironment } from '../../src/lab/daemon.js';
import { outputOf } from '../../src/lab/programs.js';
import { EXECUTABLE } from '../../src/lab/project.js';
import { useLab } from './support/lab.js';

// The test of a user without rights is refused by RBAC on purpose.
const lab = useLab({ workloads: false, allowForbidden: true });

const rekindle = (line: string, options = {}) => lab.rekindle(line.split(' '), options);
const record = (name: string) => lab.api.get(nodeReboots, { name });

async function succeeds(line: string, options = {}) {
  const { code, stdout, stderr } = await rekindle(line, options);
  expect({ code, stdout, stderr }).toMatchObject({ code: 0 });
  return stdout;
}

/** Runs a line as a user would, with `rekindle` and its kubectl plugin on the PATH. */
function shell(line: string, input?: string) {
  const PATH = [lab.workspace.path('bin'), dirname(lab.kubectlPath), dirname(process.execPath), process.env.PATH].join(
    delimiter,
  );
  return outputOf('bash', ['-ec', line], {
    input,
    env: labEnvironment({ PATH, KUBECONFIG: lab.kubeconfig, HOME: lab.workspace.dir }),
  });
}

const reasons = async (name: string) => (await record(name))?.status?.waitingFor?.map(({ reason }) => reason) ?? [];
const untilWaiting = (name: string, ...wanted: string[]) =>
  lab.eventually(async () => expect(await reasons(name)).toEqual(wanted));
const lastLine = (text: string) => text.trimEnd().split('\n').at(-1).trim();

/** A policy and its nodes `<pool>-1`, `<pool>-2`, ... with agents, or bare. */
async function addPool(pool: string, size: number, { spec = {}, agent = true } = {}) {
  await lab.api.create(rebootPolicies, {
    metadata: { name: pool },
    spec: { nodeSelector: { matchLabels: { pool } }, ...spec },
  });
  const names = Array.from({ length: size }, (_, index) => `${pool}-${index + 1}`);
  const options = { labels: { pool }, agent, bootMs: 100 };
  await Promise.all(names.map((name) => (agent ? lab.addMachine(name, options) : lab.addNode(name, options))));
  for (const name of names) {
    await lab.waitFor(`${name} to be known`, () => record(name), {
      until: ({ status }) => status?.policy === pool && (!agent || status.agent),
    });
  }
  return names.map((name) => lab.machines.get(name));
}

beforeAll(async () => {
  for (const name of ['rekindle', 'kubectl-rekindle']) symlinkSync(EXECUTABLE, lab.workspace.path(`bin/${name}`));
  await lab.startController();
});

it.concurrent('tells why a node waits, and the commands that it gives get it rebooted', async () => {
  const freezes = [{ from: '2000-01-01', until: new Date(Date.now() + 2 * 86_400_000).toISOString().slice(0, 10) }];
  const [machine] = await addPool('why', 1, { spec: { schedule: { freezes } } });
  await succeeds('hold why-1');
  machine.requireReboot('linux-image');
  await untilWaiting('why-1', 'Held', 'Freeze');

  expect(await succeeds('status -l pool=why')).toMatch(
    /^why-1 +Pending +\w+ +Held: .*; Freeze: .*\n\n1 node: 1 Pending/m,
  );
  expect(await succeeds('forecast -l pool=why')).toMatch(/^why-1 +Held/m);
  const { remedies } = JSON.parse(await succeeds('explain why-1 -o json'));
  await shell(remedies[0].command);
  await untilWaiting('why-1', 'Freeze');

  const thaw = new Date(Date.parse(freezes[0].until) + 86_400_000).toISOString().replace('.000', '');
  expect(JSON.parse(await succeeds('forecast -l pool=why -o json')).nodes).toMatchObject([
    { name: 'why-1', start: thaw },
  ]);
  expect(machine.events()).toEqual([]);
  expect(await shell(`${lastLine(await succeeds('explain why-1'))} --wait`)).toMatch(/^why-1: rebooted in/);
  expect(machine.events()).toEqual(['reboot-command', 'boot']);
});

it.concurrent('reboots a group once, however often it is asked, and shows it to a watcher', async () => {
  const machines = await addPool('fleet', 2);
  const watcher = spawn(process.execPath, [EXECUTABLE, 'status', '--watch', '-l', 'pool=fleet'], {
    env: labEnvironment({ KUBECONFIG: lab.kubeconfig }),
    signal: lab.workspace.signal,
  }).on('error', () => undefined);
  let watched = '';
  watcher.stdout.on('data', (text) => (watched += text));
  await lab.waitFor('the first table', () => watched.includes('2 nodes'));
  const line = `reboot -l pool=fleet --booted-before ${new Date().toISOString()}`;

  expect(await rekindle(line)).toMatchObject({ code: 1, stderr: expect.stringMatching(/2 nodes will be.*add --yes/) });
  expect(await succeeds(`${line} --dry-run`)).toContain('fleet-2: reboot requested (dry run)');
  expect((await record('fleet-1')).spec).toEqual({});

  machines[0].holdBoot();
  await succeeds(`${line} --yes`);
  await lab.waitFor('the watcher to see it', () => watched.includes('fleet-1  Rebooting'));
  const again = rekindle(`${line} --yes --wait`);
  machines[0].releaseBoot();
  expect(await again).toMatchObject({ code: 0, stdout: expect.stringContaining('fleet-2: ') });
  expect(await succeeds(line)).toBe('fleet-1: booted since then\nfleet-2: booted since then\n');
  expect(machines.map((machine) => machine.events())).toEqual(Array(2).fill(['reboot-command', 'boot']));
  watcher.kill();
});

it.concurrent('reports a node that is not back, frees its slot and ends the halt', async () => {
  const [first, second] = await addPool('stuck', 2, { spec: { rebootTimeout: '1s', maxFailures: 1 } });
  first.onRebootCommand = 'ignore';
  expect(await rekindle('reboot stuck-1 --wait')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('no new boot'),
  });
  expect(await rekindle('reboot stuck-1 --cancel')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('too late'),
  });
  await lab.api.patch(rebootPolicies, { name: 'stuck' }, { spec: { rebootTimeout: '5m' } });
  second.requireReboot();
  await untilWaiting('stuck-2', 'Halted', 'Budget');
  expect(await succeeds('status')).toContain('! Policy stuck has halted after failures on stuck-1.');

  const { remedies } = JSON.parse(await succeeds('explain stuck-2 -o json'));
  expect(remedies.map(({ command }) => command)).toEqual(['rekindle resume stuck', 'rekindle unlock stuck-1']);
  for (const { command } of remedies) await shell(command);
  await lab.eventually(() => expect(second.events()).toEqual(['reboot-command', 'boot']));
  expect(first.events()).toEqual(['reboot-command']);
});

it.concurrent('pauses, takes names from kubectl, cancels, and knows a pause in the spec', async () => {
  await addPool('calm', 2, { spec: { paused: true }, agent: false });
  await succeeds('pause calm');
  const requested = await shell('kubectl get nodes -l pool=calm -o name | kubectl rekindle reboot - --yes');
  expect(requested).toContain('calm-2: reboot requested, but policy calm is paused');
  expect(await shell('kubectl rekindle explain calm-1')).toContain('requested');
  expect(await rekindle('reboot calm-1 --wait --timeout 1ms')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('request stays'),
  });
  await succeeds('reboot -l pool=calm --cancel');
  expect((await record('calm-2')).spec).toEqual({});

  const { code, stdout } = await rekindle('resume calm');
  expect([code, stdout]).toEqual([1, expect.stringContaining('still paused by spec.paused')]);
  await shell(lastLine(stdout));
  expect(await succeeds('resume calm -o yaml')).toContain('result: Unchanged');
});

it.concurrent('asks on a terminal, and keeps what users wrote from steering it', async () => {
  await addPool('ask', 2, { spec: { paused: true }, agent: false });
  // script(1) gives the command a terminal.
  const onTerminal = (line: string, input = '') => shell(`TERM=xterm script -qc "${line}" /dev/null`, input);
  expect(await onTerminal('rekindle reboot ask-1 ask-2', '\n')).toMatch(
    /Reboot 2 nodes\? \[y\/N\].*nothing was changed/s,
  );
  expect((await record('ask-1')).spec).toEqual({});
  expect(await onTerminal('rekindle reboot ask-1 ask-2', 'y\n')).toContain('ask-2: reboot requested');

  await lab.rekindle(['reboot', 'ask-1', '--reason', 'a\x1b[2Jb\x9bc']);
  expect(await onTerminal('rekindle explain ask-1')).toMatch(/\[1mask-1.*requested: a \[2Jb c/s);
  expect(await onTerminal('NO_COLOR=1 rekindle explain ask-1')).not.toContain('\x1b');
});

it.concurrent('completes names in bash', async () => {
  await addPool('tab', 2, { agent: false });
  const line =
    'source <(rekindle completion bash); COMP_WORDS=(rekindle hold tab) COMP_CWORD=2; _rekindle; echo "${COMPREPLY[@]}"';
  // A completion gives up on an API server that is slow.
  await lab.eventually(async () => expect(await shell(line)).toBe('tab-1 tab-2\n'));
});

describe('bad input gets one line that says what to do', () => {
  async function refusal(args: string[], options = {}) {
    const { code, stdout, stderr } = await lab.rekindle(args, options);
    expect({ code, stdout, lines: stderr.split('\n').length }).toEqual({ code: 1, stdout: '', lines: 2 });
    return stderr;
  }

  it.concurrent('an unknown node or a bad selector, and nothing is changed', async () => {
    await addPool('typo', 1, { agent: false });
    expect(await refusal(['hold', 'typo-1', 'typo'])).toContain('no Node named typo. Did you mean typo-1?');
    expect(await refusal(['hold', '-l', ''])).toContain('the selector of -l is empty');
    expect(await refusal(['hold', '-l', 'a in b'])).toContain('the selector of -l is not valid');
    expect(await refusal(['hold'], { env: { REKINDLE_ALL: 'false' } })).toContain('name a node');
    expect((await record('typo-1')).spec).toEqual({});
  });

  it.concurrent('no cluster', async () => {
    const env = { KUBECONFIG: '', HOME: lab.workspace.dir };
    expect(await refusal(['status'], { env })).toContain('no cluster is configured');
    const closed = lab.controlPlane.writeKubeconfig('closed', 'token', await lab.workspace.ports.reserve());
    expect(await refusal(['--kubeconfig', closed, 'status'])).toContain('Check that the cluster is up');
    expect(await refusal(['status', '--context', 'prod'])).toContain('no context named "prod"');
  });

  it.concurrent('no permission', async () => {
    const as = async (token: string) => `--kubeconfig=${lab.controlPlane.writeKubeconfig(`as-${token.length}`, token)}`;
    expect(await refusal(['status', await as('expired')])).toContain('Log in again');
    const agent = await as(await lab.token('rekindle-agent'));
    expect(await refusal(['pause', '--all', agent])).toMatch(
      /cannot list resource "rebootpolicies".*Ask an administrator/,
    );
  });

  it('no CRDs', async () => {
    await lab.controllers[0].terminate();
    await lab.kubectl(['delete', 'crd', 'rebootpolicies.rekindle.dev']);
    await lab.eventually(async () => {
      expect(await refusal(['status', '--watch'], { signal: AbortSignal.timeout(20_000) })).toContain(
        'Install rekindle',
      );
    });
    expect(await refusal(['pause', 'calm'])).toContain('does not know rebootpolicies. Install rekindle');
  });
});
