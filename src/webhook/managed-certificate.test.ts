import { X509Certificate } from 'node:crypto';
import { beforeEach, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { objectStore } from '../../test/support/object-store.js';
import { recordedLog } from '../../test/support/recorded-log.js';
import { secrets } from '../api/builtin.js';
import { webhookConfiguration, webhookConfigurations } from '../api/webhook.js';
import { ApiError, isConflict } from '../kube/api-error.js';
import { DAY, MINUTE, SECOND } from '../utils/duration.js';
import { ManualClock } from '../../test/support/manual-clock.js';
import { issueCertificate } from './certificate.js';
import { ManagedCertificate } from './managed-certificate.js';

const namespace = 'system';
const secretRef = { namespace, name: 'rekindle-webhook-cert' };
const configurationRef = { name: 'rekindle' };
const base64 = (text: string) => Buffer.from(text).toString('base64');

let clock: ManualClock;
let store: ReturnType<typeof objectStore>;
async function reset() {
  [clock, store] = [new ManualClock(), objectStore()];
  await store.api.create(webhookConfigurations, webhookConfiguration(namespace));
  store.writes.length = 0;
}
beforeEach(reset);

function replica(overrides = {}) {
  const managed = new ManagedCertificate({ api: store.api, clock, log: recordedLog(), namespace, ...overrides });
  const self = { cert: '', pass: () => managed.reconcile(({ cert }) => (self.cert = cert)) };
  return self;
}

async function bundle() {
  const configuration = await store.api.get(webhookConfigurations, configurationRef);
  return Buffer.from(configuration?.webhooks?.[0].clientConfig.caBundle ?? '', 'base64').toString();
}

it('issues one certificate for the Service, has it trusted, and then writes nothing', async () => {
  const [a, b] = [replica(), replica()];
  expect(await a.pass()).toEqual({ requeueAt: clock.now() + 245 * DAY });
  await clock.advance(244 * DAY);
  await Promise.all([a.pass(), b.pass()]);
  expect([b.cert, await bundle()]).toEqual([a.cert, a.cert]);
  expect(new X509Certificate(a.cert)).toMatchObject({ subjectAltName: 'DNS:rekindle-webhook.system.svc', ca: false });
  expect(store.writes).toHaveLength(2);
});

it('serves a renewed certificate only when it has been in the bundle for a minute', async () => {
  const a = replica();
  await a.pass();
  const old = a.cert;
  await clock.advance(245 * DAY);
  expect(await a.pass()).toEqual({ requeueAt: clock.now() + MINUTE });
  await clock.advance(MINUTE - 1);
  await a.pass();
  expect(a.cert).toBe(old);
  await clock.advance(1);
  await a.pass();
  expect(a.cert).not.toBe(old);
  expect(await bundle()).toBe(a.cert + old);
});

it('keeps the trusted certificate while the bundle cannot be written', async () => {
  await replica().pass();
  const patch = (resource, ...rest) =>
    resource === secrets ? store.api.patch(resource, ...rest) : Promise.reject(new ApiError(403));
  const a = replica({ api: { ...store.api, patch } });
  for (const days of [245, 1, 100]) {
    await clock.advance(days * DAY);
    await expect(a.pass()).rejects.toMatchObject({ status: 403 });
    expect(a.cert).toBe(await bundle());
  }
});

it('does not wait to replace one that has expired', async () => {
  const a = replica();
  await a.pass();
  await clock.advance(400 * DAY);
  await a.pass();
  expect(Date.parse(new X509Certificate(a.cert).validTo)).toBe(clock.now() + 365 * DAY);
});

it.each([
  { name: 'nothing', pair: async () => ({ cert: '', key: '' }) },
  { name: 'rubbish', pair: async () => ({ cert: 'rubbish', key: 'rubbish' }) },
  { name: 'a certificate for another name', pair: () => issueCertificate('rekindle-webhook.other.svc', 4e12) },
  {
    name: 'the wrong key',
    pair: async () => ({
      cert: (await issueCertificate('rekindle-webhook.system.svc', 4e12)).cert,
      key: (await issueCertificate('rekindle-webhook.system.svc', 4e12)).key,
    }),
  },
])('repairs a Secret that holds $name', async ({ pair }) => {
  const { cert, key } = await pair();
  await store.api.create(secrets, { metadata: secretRef, data: { 'tls.crt': base64(cert), 'tls.key': base64(key) } });
  const a = replica();
  await a.pass();
  expect(a.cert).not.toBe(cert);
  expect(await bundle()).toBe(a.cert);
  expect((await store.api.get(secrets, secretRef))?.data).toEqual({
    'tls.crt': base64(a.cert),
    'tls.key': expect.any(String),
  });
});

it('withdraws the trust in a certificate whose Secret was deleted', async () => {
  const a = replica();
  await a.pass();
  const leaked = a.cert;
  await store.api.delete(secrets, secretRef);
  await clock.advance(SECOND);
  await a.pass();
  expect(await bundle()).toBe(a.cert);
  expect(a.cert).not.toBe(leaked);
});

it('creates no configuration, and leaves that of another namespace alone', async () => {
  await replica({ namespace: 'other' }).pass();
  await store.api.delete(webhookConfigurations, configurationRef);
  await replica().pass();
  expect(store.writes).toEqual(['Secret other/rekindle-webhook-cert', 'Secret system/rekindle-webhook-cert']);
});

it('puts back a bundle that is taken away, once a second at most', async () => {
  const a = replica();
  await a.pass();
  await store.api.patch(webhookConfigurations, configurationRef, {
    webhooks: webhookConfiguration(namespace).webhooks,
  });
  expect(await a.pass()).toEqual({ requeueAt: clock.now() + SECOND });
  expect(await bundle()).toBe('');
  await clock.advance(SECOND);
  await a.pass();
  expect(await bundle()).toBe(a.cert);
});

it.each([300 * DAY, -300 * DAY])('agrees with a replica whose clock is %d ms off', async (skewMs) => {
  const skewed = { now: () => clock.now() + skewMs, monotonic: () => clock.monotonic() };
  const both = [replica({ clock: skewed }), replica()];
  for (let round = 0; round < 10; round++) {
    await both[round % 2].pass();
    await clock.advance(MINUTE);
  }
  expect(both[0].cert).toBe(both[1].cert);
  expect(store.writes.length).toBeLessThanOrEqual(4);
});

it('ends with one trusted certificate, however the calls of three replicas interleave', async () => {
  const holds = async (isRenewal: boolean, order: number[]) => {
    await reset();
    if (isRenewal)
      await replica()
        .pass()
        .then(() => clock.advance(250 * DAY));
    // Each call waits until every replica is either waiting too or done; then `order` picks the one to go.
    const waiting: (() => void)[] = [];
    let running = 3;
    const release = () => {
      if (running > 0 && waiting.length === running) waiting.splice((order.pop() ?? 0) % running, 1)[0]();
    };
    const inTurn =
      (method: string) =>
      async (...args) => {
        if (running > 0) await new Promise<void>((resolve) => (waiting.push(resolve), release()));
        return store.api[method](...args);
      };
    const all = [0, 1, 2].map(() =>
      replica({ api: { get: inTurn('get'), create: inTurn('create'), patch: inTurn('patch') } }),
    );
    const untilDone = (each) =>
      each.pass().catch((error) => (isConflict(error) ? untilDone(each) : Promise.reject(error)));
    await Promise.all(all.map((each) => untilDone(each).then(() => (running--, release()))));
    for (const { cert } of all) expect(await bundle()).toContain(cert);
    expect(store.writes.filter((name) => name.startsWith('Secret'))).toHaveLength(isRenewal ? 2 : 1);
    for (let round = 0; round < 2; round++) {
      await clock.advance(MINUTE);
      for (const each of all) await each.pass();
    }
    expect(new Set(all.map(({ cert }) => cert)).size).toBe(1);
  };
  const orders = fc.array(fc.nat(5), { minLength: 20, maxLength: 20 });
  await fc.assert(fc.asyncProperty(fc.boolean(), orders, holds), { seed: 1, numRuns: 30 });
});

it('does not put an older bundle back over a renewal that overtook it', async () => {
  await replica().pass();
  await store.api.patch(webhookConfigurations, configurationRef, webhookConfiguration(namespace));
  let overtaken = false;
  const get = async (resource, ref) => {
    const found = await store.api.get(resource, ref);
    if (resource === secrets && !overtaken) {
      overtaken = true;
      await replica({ clock: { now: () => clock.now() + 250 * DAY, monotonic: () => 0 } }).pass();
    }
    return found;
  };
  await expect(replica({ api: { ...store.api, get } }).pass()).rejects.toMatchObject({ status: 409 });
  expect((await bundle()).match(/BEGIN CERTIFICATE/g)).toHaveLength(2);
});
