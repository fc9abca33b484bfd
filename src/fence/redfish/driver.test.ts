import { afterEach, describe, expect, it } from '@jest/globals';
import { BMC_LOGIN, redfishBmc, redfishError } from '../../../test/support/redfish-bmc.js';
import { remediationSpec } from '../../api/remediation.js';
import { withBuiltInDrivers } from '../built-in.js';
import { pinDevice, resolveDevice } from '../device.js';
import { checkRemediationSpec } from '../spec-check.js';
import { REDFISH_AGENT as agent, REDFISH_METADATA } from './options.js';

const TIMEOUT_MS = 61_000;
const UUID = '00112233-4455-6677-8899-aabbccddeeff';
const OTHER_UUID = '4c4c4544-0042-3510-8052-b4c04f4e3732';
const cleanUps: (() => void)[] = [];
afterEach(() => cleanUps.splice(0).forEach((cleanUp) => cleanUp()));

/** Pauses pass at once. The limit on a call passes when they add up to it, or when the test says so. */
function skippingClock() {
  const limits = new Set<{ at: number; callback: () => void }>();
  const clock = {
    elapsed: 0,
    now: () => clock.elapsed,
    monotonic: () => clock.elapsed,
    skip(ms: number) {
      clock.elapsed += ms;
      for (const limit of limits) if (limit.at <= clock.elapsed) limit.callback();
    },
    after(delayMs: number, callback: () => void) {
      const limit = { at: clock.elapsed + delayMs, callback };
      if (delayMs === TIMEOUT_MS) limits.add(limit);
      else setImmediate(() => (clock.skip(delayMs), callback()));
      return () => void limits.delete(limit);
    },
  };
  return clock;
}

function deviceWith(options: Record<string, string | undefined>) {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  const spec = { agent, nodeparameters: Object.fromEntries(given.map(([key, value]) => [key, { n1: value }])) };
  const target = { agent, nodeName: 'n1', allowedOptions: [], metadata: REDFISH_METADATA };
  const pinned = pinDevice({ path: '', device: spec }, target);
  return 'faults' in pinned ? pinned : resolveDevice(pinned, { spec }, target);
}

async function rig({ options = {}, systemUuid = undefined, agents = {}, ...bmcOptions } = {}) {
  const clock = skippingClock();
  const bmc = await redfishBmc({ ...bmcOptions, now: clock.now });
  const own = { '--ip': 'localhost', '--ipport': String(bmc.port), '--ca-certificate': bmc.cert };
  const device = { ...deviceWith({ ...BMC_LOGIN, ...own, ...options }), systemUuid };
  const driver = withBuiltInDrivers(agents, { clock });
  const stop = new AbortController();
  const term = { isOver: false };
  const assertLeading = () => {
    if (term.isOver) throw new Error('not the leader');
  };
  const request = { priority: 'FirstAttempt', signal: stop.signal, timeoutMs: TIMEOUT_MS, assertLeading };
  const open = (more = {}, devices = [device]) => driver.open(devices, { ...request, ...more });
  const call = async (name: string) => {
    const session = await open();
    return session[name](device).finally(session.close);
  };
  const posts = () => bmc.requests.filter(({ method }) => method === 'POST').length;
  cleanUps.push(bmc.close, () => stop.abort());
  return { bmc, clock, device, stop, term, open, call, posts };
}

const failure = (cause: string, says: string) => ({ failure: { cause, message: expect.stringContaining(says) } });

describe.each(['dell', 'hpe', 'lenovo', 'supermicro', 'oldSupermicro'])('a BMC of %s', (vendor) => {
  it('is switched off, seen off, and switched on', async () => {
    const { bmc, call } = await rig({ vendor });
    const results = [];
    for (const name of ['status', 'fence', 'status', 'powerOn', 'status']) results.push(await call(name));
    expect(results).toEqual([{ power: 'On' }, { ok: true }, { power: 'Off' }, { ok: true }, { power: 'On' }]);
    expect(bmc.system.switches).toEqual(['ForceOff', 'On']);
    expect(new Set(bmc.requests.map(({ headers }) => headers.connection))).toEqual(new Set(['close']));
  });

  it('is sent nothing if the machine is already off', async () => {
    const { bmc, call, posts } = await rig({ vendor });
    bmc.system.power = 'Off';
    expect([await call('fence'), posts()]).toEqual([{ ok: true }, 0]);
  });
});

describe('an off', () => {
  it('is sent once, however long the state takes to show it', async () => {
    const { call, posts, clock } = await rig({ vendor: 'dell' });
    expect([await call('fence'), posts(), clock.elapsed >= 35_000]).toEqual([{ ok: true }, 1, true]);
  });

  it('is sent again after an iLO has turned it down for now', async () => {
    const { bmc, call } = await rig({ vendor: 'hpe' });
    bmc.system.changedAt = -5000;
    expect([await call('fence'), bmc.system.switches]).toEqual([{ ok: true }, ['ForceOff']]);
  });

  it.each([
    [500, 'IDRAC.2.8.SYS518'],
    [400, 'IDRAC.2.8.SWC0700'],
  ] as const)('waits for an iDRAC that answers %i %s', async (...refusal) => {
    const { bmc, call } = await rig();
    const left = { GET: 2, POST: 2 };
    bmc.intercept = ({ method }, response) => left[method]-- > 0 && redfishError(response, refusal);
    expect([await call('fence'), bmc.system.switches]).toEqual([{ ok: true }, ['ForceOff']]);
  });

  it.each([
    { name: 'a 500', answer: (response) => response.writeHead(500).end(), want: failure('Failed', 'with 500') },
    { name: 'a hang-up', answer: (response) => response.destroy(), want: failure('Unreachable', 'hung up on POST') },
    { name: 'a 204 with no effect', answer: (response) => response.end(), want: failure('TimedOut', 'State is On') },
  ])('fails after $name and is not repeated, since it may still land', async ({ answer, want }) => {
    const { bmc, call, posts } = await rig();
    bmc.intercept = ({ method }, response) => method === 'POST' && answer(response);
    expect([await call('fence'), posts()]).toMatchObject([want, 1]);
  });

  it('succeeds if the machine is off after an error', async () => {
    const { bmc, call } = await rig();
    bmc.intercept = ({ method }, response) => method === 'POST' && ((bmc.system.power = 'Off'), response.destroy());
    expect(await call('fence')).toEqual({ ok: true });
  });

  it('names PoweringOff as the cause, whatever the BMC says to the off', async () => {
    const { bmc, call } = await rig();
    bmc.system.power = 'PoweringOff';
    bmc.intercept = ({ method }, response) => method === 'POST' && response.writeHead(500).end();
    expect(await call('fence')).toMatchObject(failure('Failed', 'The BMC was still in PoweringOff'));
  });

  it('takes PoweringOff for neither on nor off', async () => {
    const { bmc, call } = await rig({ options: { '--power-timeout': '5' } });
    bmc.system.power = 'PoweringOff';
    bmc.intercept = ({ method }, response) => method === 'POST' && response.end();
    expect(await call('fence')).toMatchObject(failure('TimedOut', 'after --power-timeout (5s)'));
    expect(await call('status')).toMatchObject(failure('Failed', 'its PowerState is PoweringOff'));
  });

  it.each([
    {
      name: 'the time-out has passed in a freeze',
      happen: ({ clock }) => (clock.elapsed += TIMEOUT_MS),
      cause: 'TimedOut',
    },
    { name: 'the fence is stopped', happen: ({ stop }) => stop.abort(), cause: 'Interrupted' },
    { name: 'the term ends', happen: ({ term }) => (term.isOver = true), cause: 'not the leader' },
  ])('is not sent if $name while its connection is made', async ({ happen, cause }) => {
    const made = await rig();
    made.bmc.server.on('connection', () => made.bmc.requests.length === 3 && happen(made));
    const ended = await made.call('fence').then(
      (result) => result.failure.cause,
      (error) => error.message,
    );
    // Whatever was written has arrived when the server has no connection left.
    await new Promise((resolve) => made.bmc.server.close(resolve));
    expect([ended, made.bmc.requests.length, made.posts()]).toEqual([cause, 3, 0]);
  });

  it('waits for --delay and --power-wait', async () => {
    const { bmc, call, clock } = await rig({ options: { '--delay': '5', '--power-wait': '2' } });
    await call('fence');
    expect([bmc.system.changedAt, clock.elapsed]).toEqual([5000, 7000]);
  });
});

describe('an on', () => {
  it('does not take a 409 for success', async () => {
    const { bmc, call } = await rig({ options: { '--power-timeout': '7' } });
    bmc.system.power = 'Off';
    bmc.intercept = ({ method }, response) => method === 'POST' && redfishError(response, [409, 'Conflict']);
    expect(await call('powerOn')).toMatchObject(failure('TimedOut', '409 (Conflict)'));
  });

  it('is repeated if it had no effect', async () => {
    const { bmc, call, posts } = await rig();
    bmc.system.power = 'Off';
    bmc.intercept = ({ method }, response) => method === 'POST' && posts() === 1 && response.end();
    expect([await call('powerOn'), bmc.system.switches]).toEqual([{ ok: true }, ['On']]);
  });
});

describe('a chassis with several systems', () => {
  it.each([
    { name: 'by path', options: { '--systems-uri': '/redfish/v1/Systems/Node1' } },
    { name: 'by UUID', systemUuid: UUID.toUpperCase() },
    { name: 'by UUID in the other byte order', systemUuid: '33221100-5544-7766-8899-aabbccddeeff' },
  ])('has one chosen $name', async (given) => {
    const { bmc, call } = await rig({ ...given, uuids: [OTHER_UUID, UUID, undefined] });
    await call('fence');
    expect(bmc.systems.map(({ power }) => power)).toEqual(['On', 'Off', 'On']);
  });

  it.each([
    { name: 'the node has no UUID', uuids: [undefined, UUID] },
    { name: 'none has its UUID', uuids: [undefined, OTHER_UUID], systemUuid: UUID },
    { name: 'two have its UUID', uuids: [UUID, UUID], systemUuid: UUID },
  ])('is refused if $name', async (given) => {
    const { call, posts } = await rig(given);
    expect([await call('fence'), posts()]).toMatchObject([failure('Failed', 'Name one with --systems-uri'), 0]);
  });

  it('is refused if the second system is on another page', async () => {
    const { bmc, call } = await rig({ uuids: [UUID, OTHER_UUID] });
    const page = {
      Members: [{ '@odata.id': '/redfish/v1/Systems/1' }],
      'Members@odata.nextLink': '/redfish/v1/Systems/',
    };
    bmc.intercept = ({ url }, response) => url === '/redfish/v1/Systems' && response.end(JSON.stringify(page));
    expect(await call('fence')).toMatchObject(failure('Failed', 'several systems'));
  });
});

describe('a bad BMC', () => {
  const flood = (response) => {
    const write = () => response.write('x'.repeat(65_536), (error) => error ?? setImmediate(write));
    write();
  };

  it.each([
    { answer: (_, clock) => clock.skip(TIMEOUT_MS), want: failure('TimedOut', 'waiting for the reply to GET') },
    {
      answer: (response, clock) => response.write('{', () => clock.skip(TIMEOUT_MS)),
      want: failure('TimedOut', 'after 1m1s'),
    },
    { answer: flood, want: failure('Failed', 'larger than 1 MiB') },
    { answer: (response) => response.end('<!DOCTYPE html>'), want: failure('Failed', 'is a web page') },
    { answer: (response) => response.end('{"Systems"'), want: failure('Failed', 'is not JSON') },
    { answer: (response) => response.end('{"Systems":7}'), want: failure('Failed', 'has no usable Systems') },
    { answer: (response) => response.socket.end('SSH-2.0\r\n'), want: failure('Failed', 'does not speak HTTPS') },
    { answer: (response) => response.writeHead(403).end(), want: failure('LoginRefused', 'rights') },
    { answer: (response) => response.writeHead(502).end(), want: failure('Failed', 'with 502'), requests: 10 },
  ])('costs one bounded attempt: $want.failure.message.sample', async ({ answer, want, requests = 1 }) => {
    const { bmc, call, clock } = await rig();
    bmc.intercept = (_request, response) => (answer(response, clock), true);
    expect([await call('fence'), bmc.requests.length]).toMatchObject([want, requests]);
  });

  it.each([
    { says: 'follows no redirect', answer: (response, url) => response.writeHead(307, { location: url }).end() },
    { says: 'not on the same host', answer: (response, url) => response.end(`{"Systems":{"@odata.id":"${url}"}}`) },
  ])('cannot send the login elsewhere: $says', async ({ says, answer }) => {
    const [{ bmc, call }, other] = [await rig(), await rig()];
    bmc.intercept = (_request, response) => answer(response, `//localhost:${other.bmc.port}/redfish/v1/Systems`);
    expect([await call('fence'), other.bmc.requests]).toMatchObject([failure('Failed', says), []]);
  });

  it('cannot get the password or a control character shown', async () => {
    const { bmc, call } = await rig();
    bmc.intercept = ({ headers }, response) =>
      redfishError(response, [400, `\u001b[2J${BMC_LOGIN['--password']}${headers.authorization}`]);
    expect((await call('status')).failure.message).toMatch(/400 \( \[2J\[redacted\]\)$/);
  });

  it.each([
    { options: { '--password': 'wrong' }, want: failure('LoginRefused', 'Check --username'), requests: 1 },
    { options: { '--ca-certificate': undefined }, want: failure('Failed', 'Give its issuer'), requests: 0 },
    { options: { '--ip': '127.0.0.1' }, want: failure('Failed', 'for another name'), requests: 0 },
    { options: { '--ca-certificate': undefined, '--ssl-insecure': '' }, want: { power: 'On' }, requests: 3 },
  ])('with $options', async ({ options, want, requests }) => {
    const { bmc, call } = await rig({ options });
    expect([await call('status'), bmc.requests.length]).toMatchObject([want, requests]);
  });

  it('is unreachable when its port is closed', async () => {
    const { bmc, call } = await rig();
    bmc.close();
    expect(await call('status')).toMatchObject(failure('Unreachable', 'ECONNREFUSED'));
  });
});

describe('sessions', () => {
  it('let a fence interrupt a check of the same BMC, and keep the next one waiting', async () => {
    const { bmc, open, device } = await rig();
    const asked = new Promise((resolve) => (bmc.intercept = () => (resolve(true), true)));
    const status = (await open({ priority: 'Check' })).status(device);
    await asked;
    const fence = await open();
    expect(await status).toMatchObject(failure('Interrupted', 'interrupted'));
    expect(await open({ priority: 'Check', onHostBusy: fence.close })).toBeDefined();
  });

  it('span an installed agent and the built-in driver', async () => {
    const calls = [];
    const session = { fence: async ({ agent }) => calls.push(agent), close: () => calls.push('closed') };
    const { bmc, open, device } = await rig({ agents: { open: async () => session } });
    const devices = [device, { agent: 'fence_apc' }];
    const both = await open({}, devices);
    await Promise.all(devices.map((each) => both.fence(each)));
    both.close();
    expect([calls, bmc.system.switches]).toEqual([['fence_apc', 'closed'], ['ForceOff']]);
  });
});

describe('options', () => {
  it.each([
    { '--ip': 'https://bmc', says: 'with no https://' },
    { '--ip': 'user@bmc', says: 'must be a host name' },
    { '--ipport': '70000', says: 'must be a port number' },
    { '--systems-uri': '//elsewhere/x', says: 'must be a path on the BMC' },
    { '--ca-certificate': '/etc/ca.pem', says: 'not the name of a file' },
    { '--ca-certificate': '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----', says: 'in PEM form' },
    { '--power-timeout': '1m', says: 'a number of seconds' },
    { '--lanplus': '', says: 'has no option "--lanplus"' },
  ])('are checked with no agent installed: $says', async ({ says, ...sharedparameters }) => {
    const spec = remediationSpec.parse({ agent, sharedparameters, sharedSecretName: 'bmc' });
    expect(await checkRemediationSpec(spec)).toEqual([
      { path: expect.stringContaining('sharedparameters'), message: expect.stringContaining(says) },
    ]);
  });

  it('are refused if they leave the machine or the login open', async () => {
    const { bmc } = await rig();
    const problem = (options) => deviceWith(options).faults[0].message;
    expect(problem({ ...BMC_LOGIN, '--ip': 'bmc', '--plug': 'blade2' })).toContain('only with --port-as-ip');
    expect(problem({ ...BMC_LOGIN, '--systems-uri': '/x' })).toContain('needs --ip');
    expect(problem({ '--ip': 'bmc' })).toContain('needs --username and --password');
    expect(problem({ '--ca-certificate': bmc.cert })).toContain('no option is specific to node n1');
    expect(problem({ '--ip': 'bmc', ...BMC_LOGIN, '--ca-certificate': bmc.cert, '--ssl-insecure': '' })).toContain(
      'Keep one',
    );
  });

  it('name one BMC whether the port follows the host or not', () => {
    const locationOf = (options) => deviceWith({ ...BMC_LOGIN, ...options }).location;
    expect(locationOf({ '--ip': 'BMC:8443' })).toEqual(locationOf({ '--ip': 'bmc', '--ipport': '8443' }));
  });
});
