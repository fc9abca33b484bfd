import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it, jest } from '@jest/globals';
import { ManualClock } from '../../../test/support/manual-clock.js';
import { createLogger } from '../../utils/logger.js';
import { stateFile } from '../host/state-file.js';
import { Asker } from './asker.js';
import { answer, bootDigest, question } from './messages.js';
import { ed25519 } from './signatures.js';
import { Witness } from './witness.js';

const BOOT = 'a/boot';
let [folder, clock] = [];
beforeEach(() => {
  [folder, clock] = [mkdtempSync(join(tmpdir(), 'rekindle-witness-')), new ManualClock()];
});
afterEach(() => rmSync(folder, { recursive: true }));

async function startWitness(node, witnessState = stateFile(join(folder, node))) {
  const socket = { receive: (receiver) => (socket.deliver = receiver) };
  const ports = { clock, log: createLogger('silent'), signatures: ed25519, witnessState, witnessSocket: socket };
  const witness = new Witness(node, ports);
  await witness.refuse([]);
  const ask = (boot = BOOT, host = 'a') => socket.deliver(question(bootDigest(boot), randomUUID()), host);
  return { witness, ask, deliver: socket.deliver, ref: { node, ...witness.report([]).witness } };
}

describe('a witness', () => {
  it('refuses one boot for good, across its restart and when no longer told to', async () => {
    const first = await startWitness('w');
    expect(first.ask()).toBeDefined();
    await first.witness.refuse([BOOT]);
    expect(first.witness.report([BOOT]).witness.refused).toEqual([BOOT]);

    const second = await startWitness('w');
    expect([second.ref, second.ask(), second.ask('a/next')]).toEqual([first.ref, undefined, expect.anything()]);
  });

  it('stops saying yes at once, but reports only what is on the disk', async () => {
    const store = stateFile(join(folder, 'w'));
    const { witness, ask } = await startWitness('w', store);
    store.save = () => Promise.reject(new Error('ENOSPC'));

    await expect(witness.refuse([BOOT])).rejects.toThrow('ENOSPC');

    expect([ask(), witness.report([BOOT])]).toEqual([
      undefined,
      { witness: { address: 'w', publicKey: expect.any(String) }, witnessError: 'ENOSPC' },
    ]);
  });

  it.each([
    { name: 'damaged', harm: (file) => writeFileSync(file, '{"version":1') },
    { name: 'lost', harm: (file) => rmSync(file) },
  ])('never signs with its old key again once its state is $name', async ({ harm }) => {
    const { ref } = await startWitness('w');
    harm(join(folder, 'w'));
    const after = await startWitness('w');
    const asked = question(bootDigest(BOOT), 'nonce');
    const signature = after.deliver(asked, 'a').subarray(20);
    expect([ref, after.ref].map(({ publicKey }) => ed25519.verify(publicKey, asked, signature))).toEqual([false, true]);
  });

  it('answers nothing but a question', async () => {
    const { deliver } = await startWitness('w');
    const asked = question(bootDigest(BOOT), 'nonce');
    const others = [Buffer.alloc(0), asked.subarray(1), Buffer.concat([asked], 65_000), deliver(asked, 'a')];
    expect(others.map((message) => deliver(message, 'a'))).toEqual(others.map(() => undefined));
  });

  it('signs little in a flood from many hosts, and goes on answering one that asks regularly', async () => {
    const { ask } = await startWitness('w');
    ask();
    let answers = 0;
    for (let index = 0; index < 5000; index++) answers += Number(ask(BOOT, `host-${index % 100}`) !== undefined);
    expect([answers, ask()]).toEqual([31 * 20, expect.anything()]);
  });
});

describe('a node that asks', () => {
  async function setUp() {
    const witnesses = await Promise.all(['w1', 'w2', 'w3', 'w4'].map((name) => startWitness(name)));
    const [sent, permits, verify] = [[], [], jest.fn(ed25519.verify)];
    const socket = { send: (to, message) => sent.push({ to, message }), receive: (hear) => (socket.hear = hear) };
    const ports = { clock, newId: randomUUID, signatures: { verify }, feederSocket: socket };
    const asker = new Asker(BOOT, ports, (sentAt) => permits.push(sentAt));
    const asked = (index) => sent.findLast(({ to }) => to === `w${index}`).message;
    const replyOf = (index) => witnesses[index - 1].deliver(asked(index), 'a');
    const terms = (...indexes) => ({ needed: 2, witnesses: indexes.map((index) => witnesses[index - 1].ref) });
    return { asker, permits, verify, asked, replyOf, terms, witnesses, hear: socket.hear };
  }

  it('counts a permit from its question, and needs two different witnesses', async () => {
    const { asker, permits, replyOf, terms, hear } = await setUp();
    asker.ask([terms(1, 2, 3)], []);
    await clock.advance(5000);
    for (const index of [1, 1]) hear(replyOf(index));
    expect(permits).toEqual([]);
    hear(replyOf(2));
    expect(permits).toEqual([0]);
  });

  it('needs a quorum of both the old witnesses and the new', async () => {
    const { asker, permits, replyOf, terms, hear } = await setUp();
    asker.ask([terms(1, 2, 3), terms(1, 2, 4)], []);
    for (const index of [1, 3]) hear(replyOf(index));
    expect(permits).toEqual([]);
    hear(replyOf(4));
    expect(permits).toEqual([0]);
  });

  it('gets no permit from witnesses with no terms, or from two with one key', async () => {
    const { asker, permits, replyOf, terms, hear, witnesses, asked } = await setUp();
    asker.ask([], terms(1, 2).witnesses);
    for (const index of [1, 2]) hear(replyOf(index));
    asker.ask([{ needed: 2, witnesses: [witnesses[0].ref, { ...witnesses[0].ref, address: 'w2' }] }], []);
    for (const index of [1, 2]) hear(witnesses[0].deliver(asked(index), 'a'));
    expect(permits).toEqual([]);
  });

  it('takes no replayed, borrowed or forged answer, and checks few', async () => {
    const { asker, permits, verify, asked, replyOf, terms, hear, witnesses } = await setUp();
    asker.ask([terms(1, 2, 3)], []);
    const old = replyOf(2);
    await clock.advance(20_000);
    asker.ask([terms(1, 2, 3)], []);
    hear(replyOf(1));

    const forAnotherBoot = Buffer.from(asked(2)).fill(7, 20, 52);
    for (const message of [old, answer(asked(2), old.subarray(20))]) hear(message);
    hear(witnesses[1].deliver(forAnotherBoot, 'a'));
    hear(witnesses[0].deliver(asked(2), 'a'));
    for (let count = 0; count < 1000; count++) hear(answer(asked(3), Buffer.alloc(64, count)));

    expect([permits, verify.mock.calls.length]).toEqual([[], 1 + 3 + 4]);
  });
});
