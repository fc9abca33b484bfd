import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { CHART, helm, objectsOf } from './support/helm.js';

async function render(values: object) {
  const objects = objectsOf(await helm(['template', CHART], { values: { crds: { install: false }, ...values } }));
  return (kind: string, name: string) => objects.find((each) => each.kind === kind && each.metadata.name === name).spec;
}

function summary({ updateStrategy, template: { spec } }) {
  const [{ args, env, ports, securityContext }] = spec.containers;
  return {
    flags: args.filter((arg) => /^--(watchdog|witness)/.test(arg)),
    isReachable: env.some(({ name }) => name === 'POD_IP') && ports.some(({ protocol }) => protocol === 'UDP'),
    isPrivileged: securityContext.privileged ?? false,
    maxUnavailable: updateStrategy.rollingUpdate.maxUnavailable,
    graceDays: (spec.terminationGracePeriodSeconds ?? 0) / 86_400,
  };
}

const BIND = '--witness-bind-address=:9746';

it('arms some pools, makes witnesses of others, and leaves the rest as they were', async () => {
  const pool = (name: string, more = {}) => ({ [name]: { nodeSelector: { pool: name }, ...more } });
  const pools = {
    ...pool('armed'),
    ...pool('witness', { watchdog: { witness: true } }),
    ...pool('plain', { watchdog: { device: '' } }),
  };
  const watchdog = { device: '/dev/watchdog1', timeout: '10s', inVm: true };
  const specOf = await render({ agent: { rebootMethod: 'signal', watchdog, pools } });
  expect(Object.keys(pools).map((name) => summary(specOf('DaemonSet', `rekindle-agent-${name}`)))).toEqual([
    {
      flags: ['--watchdog-device=/proc/1/root/dev/watchdog1', '--watchdog-timeout=10s', '--watchdog-in-vm', BIND],
      ...{ isReachable: true, isPrivileged: true, maxUnavailable: 1, graceDays: 30 },
    },
    { flags: [BIND], isReachable: true, isPrivileged: false, maxUnavailable: 1, graceDays: 0 },
    { flags: [], isReachable: false, isPrivileged: false, maxUnavailable: '25%', graceDays: 0 },
  ]);
});

it('disarms with an empty device alone, as before work on the network', async () => {
  const specOf = await render({ agent: { watchdog: { device: '', timeout: '10s', inVm: true } } });
  expect(summary(specOf('DaemonSet', 'rekindle-agent')).flags).toEqual([]);
});

it('gives only an armed agent no memory limit, which a command on the host could reach', async () => {
  const pools = {
    armed: { nodeSelector: { pool: 'armed' }, watchdog: { device: '/dev/watchdog' } },
    witness: { nodeSelector: { pool: 'witness' }, watchdog: { witness: true } },
  };
  const specOf = await render({ agent: { resources: { limits: { cpu: 1 } }, pools } });
  const limitsOf = (pool) => specOf('DaemonSet', `rekindle-agent-${pool}`).template.spec.containers[0].resources.limits;
  expect(Object.keys(pools).map(limitsOf)).toEqual([{ cpu: 1 }, { cpu: 1, memory: '512Mi' }]);
});

it.each(['4s', '1m30s', '5m'])('takes the time-out %s', async (timeout) => {
  const specOf = await render({ agent: { watchdog: { device: '/dev/ipmi-watchdog', timeout } } });
  expect(summary(specOf('DaemonSet', 'rekindle-agent')).flags).toContain(`--watchdog-timeout=${timeout}`);
});

const example = parse(readFileSync(join(CHART, 'examples/watchdog.yaml'), 'utf8'));

it.each([
  { name: 'the example', agent: example.agent, isOpen: true },
  { name: 'a pool of witnesses', agent: { pools: { a: { watchdog: { witness: true } } } }, isOpen: true },
  { name: 'no watchdog', agent: { pools: { a: {} } }, isOpen: false },
])('admits only agents to the port of the witnesses: $name', async ({ agent, isOpen }) => {
  const specOf = await render({ ...example, agent });
  const { podSelector, ingress } = specOf('NetworkPolicy', 'rekindle-agent');
  expect(ingress.slice(1)).toEqual(
    isOpen ? [{ ports: [{ port: 9746, protocol: 'UDP' }], from: [{ podSelector }] }] : [],
  );
  expect(JSON.stringify(specOf('NetworkPolicy', 'rekindle-controller'))).not.toContain('UDP');
});

it('tells the controller how to spread the witnesses', async () => {
  const specOf = await render({ controller: { witnessTopologyKey: 'example.com/rack' } });
  const [{ args }] = specOf('Deployment', 'rekindle-controller').template.spec.containers;
  expect(args).toContain('--witness-topology-key=example.com/rack');
});

it.each([
  { agent: { watchdog: { device: 'watchdog0' } }, names: '/agent/watchdog/device' },
  { agent: { watchdog: { device: '/dev/sda' } }, names: '/dev/sda is not the name of a watchdog' },
  ...['3999ms', '5m0.5s', '1d'].map((timeout) => ({
    agent: { watchdog: { device: '/dev/watchdog0', timeout } },
    names: `${timeout} is out of range`,
  })),
  { agent: { ...example.agent, pools: { a: { watchdog: { timeout: '30s' } } } }, names: 'need a device beside them' },
])('refuses a bad value, and says: $names', async ({ agent, names }) => {
  await expect(render({ agent })).rejects.toThrow(names);
});
