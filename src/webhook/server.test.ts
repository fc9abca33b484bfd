import { once } from 'node:events';
import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import { afterEach, beforeEach, expect, it, jest } from '@jest/globals';
import { recordedLog } from '../../test/support/recorded-log.js';
import { eventually } from '../lab/wait.js';
import { listen } from '../utils/http-server.js';
import { Registry } from '../utils/metrics.js';
import { issueCertificate, readCertificate } from './certificate.js';
import { WebhookServer } from './server.js';

const first = readCertificate(await issueCertificate('webhook.test', 4e12));
const second = readCertificate(await issueCertificate('webhook.test', 4.1e12));
const MIB = 2 ** 20;
const review = JSON.stringify({
  apiVersion: 'admission.k8s.io/v1',
  kind: 'AdmissionReview',
  request: { uid: 'u', kind: { group: 'g', kind: 'K' } },
});

let webhook: WebhookServer, registry: Registry, stop: AbortController, log, validate;
beforeEach(async () => {
  [registry, stop, log] = [new Registry(), new AbortController(), recordedLog()];
  validate = jest.fn(async () => ({ faults: [], warnings: [] }));
  webhook = new WebhookServer({ log, registry, validate });
  await listen(webhook.server, { host: '127.0.0.1', port: 0 }, '--test', stop.signal);
});
afterEach(() => stop.abort());

function open({ headers = {}, ...options } = {}) {
  const address = { host: '127.0.0.1', port: webhook.server.address().port, servername: 'webhook.test' };
  const outgoing = request({
    ...{ ...address, ca: first.cert, agent: false, method: 'POST', path: '/validate?timeout=3s', ...options },
    headers: { 'content-type': 'application/json', connection: 'keep-alive', ...headers },
  });
  const reply = once(outgoing, 'response').then(async ([response]) => `${response.statusCode} ${await text(response)}`);
  outgoing.on('error', () => undefined);
  return { outgoing, reply };
}

function post(body: string, options = {}) {
  const { outgoing, reply } = open(options);
  outgoing.end(body);
  return reply;
}

it('answers once it has a certificate, and changes it without a restart', async () => {
  expect(webhook.problem).toBe('the webhook has no certificate yet');
  await expect(post(review)).rejects.toThrow();
  webhook.useCertificate(first);
  expect(webhook.problem).toBeUndefined();
  expect(await post(review)).toMatch(/^200 .*"allowed":true/);
  webhook.useCertificate(second);
  await expect(post(review)).rejects.toThrow();
  expect(await post(review, { ca: first.cert + second.cert })).toMatch(/^200/);
  expect(await registry.metrics()).toMatch(/result="allowed"} 2[^]*expiry_timestamp_seconds 4100000000/);
});

it.each([
  { options: { path: '/mutate' }, body: review, want: '404 the only path is /validate' },
  { options: { method: 'PUT' }, body: review, want: '405 the only method is POST' },
  { options: { headers: { 'content-type': 'text/yaml' } }, body: review, want: '415 the content type' },
  { options: {}, body: review.slice(1), want: '400 the body is not JSON' },
])('refuses with $want', async ({ options, body, want }) => {
  webhook.useCertificate(first);
  expect(await post(body, options)).toContain(want);
  expect(validate).not.toHaveBeenCalled();
  expect(await registry.metrics()).toContain('result="bad_request"} 1');
});

it('refuses an oversized body before its end, and before its start if its length is declared', async () => {
  webhook.useCertificate(first);
  const declared = open({ headers: { 'content-length': 7 * MIB + 1 } });
  declared.outgoing.flushHeaders();
  const endless = open();
  endless.outgoing.write(Buffer.alloc(7 * MIB + 1));
  expect(await Promise.all([declared.reply, endless.reply])).toEqual(
    Array(2).fill('413 the body is larger than 7 MiB\n'),
  );
  expect(await post(review.padEnd(7 * MIB))).toMatch(/^200/);
});

it('bounds the memory that unfinished requests hold, and gets it back when they break off', async () => {
  webhook.useCertificate(first);
  const unfinished = Array.from({ length: 5 }, () => open());
  for (const { outgoing } of unfinished) outgoing.write(Buffer.alloc(7 * MIB));
  expect(await Promise.race(unfinished.map(({ reply }) => reply))).toBe('503 too many large requests at once\n');
  for (const { outgoing } of unfinished) outgoing.destroy();
  await eventually(async () => expect(await post(review.padEnd(7 * MIB))).toMatch(/^200/));
});

it('survives a check that throws, and tells only the log why', async () => {
  webhook.useCertificate(first);
  validate.mockRejectedValueOnce(new Error('a bug'));
  expect(await post(review)).toBe('500 internal error\n');
  expect(log.lines.at(-1)).toMatchObject({ level: 'error', error: 'a bug' });
  validate.mockResolvedValueOnce({ faults: [{ path: 'spec', message: 'is wrong' }], warnings: [] });
  expect(await post(review)).toMatch(/^200 .*"allowed":false/);
  expect(await registry.metrics()).toMatch(/result="denied"} 1[^]*result="error"} 1/);
});
