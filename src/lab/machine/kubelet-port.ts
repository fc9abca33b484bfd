import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { Worker } from 'node:worker_threads';
import { untilAborted } from '../../utils/abort.js';
import { LOOPBACK } from '../ports.js';

// A dead machine does not refuse a connection: it says nothing. On loopback Linux does that only for a listener whose
// queue is full. So the listener has a thread of its own, which can be kept from accepting.
const LISTENER = `
const { parentPort, workerData: { host, isSilent } } = require('node:worker_threads');
const server = require('node:net').createServer((socket) => socket.on('error', () => {}).destroy());
server.listen({ host, port: 0, backlog: 1 }, () => parentPort.postMessage(server.address().port));
parentPort.on('message', () => {
  parentPort.postMessage('stopped');
  Atomics.wait(isSilent, 0, 1);
});
`;
const QUEUE_LENGTH = 2;

/** A TCP port that answers, or else stays as silent as a machine without power. */
export class KubeletPort {
  readonly port: number;
  readonly #worker: Worker;
  readonly #isSilent: Int32Array;
  #fillers: Socket[] = [];

  static async open(signal: AbortSignal): Promise<KubeletPort> {
    const isSilent = new Int32Array(new SharedArrayBuffer(4));
    const worker = new Worker(LISTENER, { eval: true, execArgv: [], workerData: { host: LOOPBACK, isSilent } });
    const [port] = (await once(worker, 'message')) as [number];
    const opened = new KubeletPort(worker, isSilent, port);
    void untilAborted(signal).then(() => opened.#close());
    return opened;
  }

  private constructor(worker: Worker, isSilent: Int32Array, port: number) {
    this.#worker = worker;
    this.#isSilent = isSilent;
    this.port = port;
    worker.on('message', () => this.#fillQueue());
  }

  setAnswering(isAnswering: boolean): void {
    if (Atomics.exchange(this.#isSilent, 0, Number(!isAnswering)) === Number(!isAnswering)) return;
    for (const socket of this.#fillers.splice(0)) socket.destroy();
    if (isAnswering) Atomics.notify(this.#isSilent, 0);
    else this.#worker.postMessage('stop');
  }

  #fillQueue(): void {
    if (Atomics.load(this.#isSilent, 0) === 0) return;
    const open = (): Socket => connect(this.port, LOOPBACK).on('error', () => undefined);
    this.#fillers.push(...Array.from({ length: QUEUE_LENGTH }, open));
  }

  #close(): void {
    this.setAnswering(true);
    void this.#worker.terminate();
  }
}
