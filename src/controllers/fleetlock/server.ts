import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { KubeApi } from '../../kube/api.js';
import { Cache } from '../../kube/cache.js';
import { MINUTE, SECOND } from '../../utils/duration.js';
import { messageOf } from '../../utils/errors.js';
import { Counter, Gauge } from '../../utils/metrics.js';
import type { Environment } from '../context.js';
import { maintenanceRequestSource } from '../maintenance/sources.js';
import { Callers, callerSource } from './callers.js';
import { type LockSettings, Locks, MAX_HELD_CALLS } from './locks.js';
import { type Call, callOf, readClient, Refusal, REFUSALS } from './protocol.js';

/** Zincati calls twice at each start, and systemd restarts it after 10 s. */
const CALLS_A_MINUTE = 20;
const WARNINGS_A_MINUTE = 10;
const CONNECTIONS_OF_ONE_ADDRESS = 32;
const READ_TIMEOUT_MS = 5 * SECOND;

interface FleetLockSettings extends LockSettings {
  readonly acceptsPodCidrs: boolean;
}

type Ports = Environment & { readonly api: KubeApi };

function limitEachAddress(server: Server): void {
  const open = new Map<string | undefined, number>();
  server.on('connection', (socket: Socket) => {
    const address = socket.remoteAddress;
    const count = (open.get(address) ?? 0) + 1;
    if (count > CONNECTIONS_OF_ONE_ADDRESS) return void socket.destroy();
    open.set(address, count);
    socket.once('close', () => {
      const rest = (open.get(address) ?? 1) - 1;
      if (rest > 0) open.set(address, rest);
      else open.delete(address);
    });
  });
}

/** For what is no HTTP, or comes too slowly. Node.js would refuse it with no body. */
function refuseUnreadable(socket: Duplex): void {
  const body = JSON.stringify({ kind: 'bad_request', value: 'The call is not whole and valid HTTP' });
  const head = ['HTTP/1.1 400 Bad Request', 'content-type: application/json', `content-length: ${body.length}`];
  if (socket.writable) socket.write([...head, 'connection: close', '', body].join('\r\n'));
  socket.destroy();
}

/** Speaks FleetLock, on every replica. Until a caller is known to be the Node, it costs the API server nothing. */
export class FleetLockServer {
  readonly server: Server;
  readonly #ports: Ports;
  readonly #caches: readonly Pick<Cache<never>, 'run' | 'listed'>[];
  readonly #callers: Callers;
  readonly #locks: Locks;
  readonly #calls: Counter;
  #minute = { number: 0, counts: new Map<string, number>() };

  constructor(ports: Ports, settings: FleetLockSettings) {
    const nodes = new Cache(callerSource, ports);
    const requests = new Cache(maintenanceRequestSource, ports);
    const locks = new Locks({ ...ports, nodes, requests }, settings);
    this.#ports = ports;
    this.#caches = [nodes, requests];
    this.#locks = locks;
    this.#callers = new Callers(settings.acceptsPodCidrs);
    nodes.onChange(this.#callers.update);
    const registers = [ports.registry];
    this.#calls = new Counter({
      name: 'rekindle_fleetlock_calls_total',
      help: 'FleetLock calls, by their answer: ok, or the kind of refusal.',
      labelNames: ['call', 'result'],
      registers,
    });
    new Gauge({
      name: 'rekindle_fleetlock_held_calls',
      help: 'FleetLock calls that this replica holds open until their node is drained.',
      registers,
      collect() {
        this.set(locks.heldCalls);
      },
    });
    const limits = {
      headersTimeout: READ_TIMEOUT_MS,
      requestTimeout: READ_TIMEOUT_MS,
      connectionsCheckingInterval: SECOND,
      // A held call must not look idle to a load balancer, nor outlive a host that has crashed.
      keepAlive: true,
      keepAliveInitialDelay: 30 * SECOND,
    };
    this.server = createServer(limits, (request, response) => void this.#handle(request, response));
    this.server.maxConnections = 2 * MAX_HELD_CALLS;
    this.server.on('clientError', (_, socket) => refuseUnreadable(socket));
    limitEachAddress(this.server);
  }

  async run(signal: AbortSignal): Promise<void> {
    await Promise.all(this.#caches.map((cache) => cache.run(signal)));
  }

  async #handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const call = callOf(request);
    const address = request.socket.remoteAddress?.replace(/^::ffff:(?=\d+\.)/, '') ?? '';
    const gone = new AbortController();
    response.once('close', () => gone.abort());
    try {
      if (!call) throw new Refusal('bad_request', 'The only paths are /v1/pre-reboot and /v1/steady-state');
      const node = await this.#answer(call, request, address, gone.signal);
      this.#ports.log[call === 'pre-reboot' ? 'info' : 'debug']({ call, node }, 'FleetLock says yes');
      this.#calls.inc({ call, result: 'ok' });
      response.writeHead(200).end();
    } catch (error) {
      const { kind, message, detail } =
        error instanceof Refusal
          ? error
          : new Refusal('unavailable', "The API server failed. The controller's log says how", messageOf(error));
      if (kind !== 'waiting' && this.#count(`warning ${kind}`) <= WARNINGS_A_MINUTE) {
        this.#ports.log.warn({ call, address, kind, detail }, `FleetLock refuses: ${message}`);
      }
      this.#calls.inc({ call: call ?? 'other', result: kind });
      response.writeHead(REFUSALS[kind], { 'content-type': 'application/json' });
      response.end(JSON.stringify({ kind, value: message }));
      // Thrown away, not cut off: a client that is still sending would miss the reply. The time-out bounds it.
      request.resume();
    }
  }

  async #answer(call: Call, request: IncomingMessage, address: string, signal: AbortSignal): Promise<string> {
    const { id, group } = await readClient(request);
    if (this.#caches.some(({ listed }) => !listed)) throw new Refusal('unavailable', 'The controller is starting');
    const node = this.#callers.identify(id, address);
    // Counted only now, so that nobody else can use up a node's calls.
    if (this.#count(node) > CALLS_A_MINUTE) {
      throw new Refusal('too_frequent', `More than ${CALLS_A_MINUTE} calls in a minute`, node);
    }
    if (this.#ports.dryRun) {
      if (call === 'pre-reboot') throw new Refusal('unavailable', 'The controller runs with --dry-run', node);
    } else await (call === 'pre-reboot' ? this.#locks.preReboot(node, group, signal) : this.#locks.steadyState(node));
    return node;
  }

  /** How often the key has come in this minute. */
  #count(key: string): number {
    const number = Math.floor(this.#ports.clock.monotonic() / MINUTE);
    if (number !== this.#minute.number) this.#minute = { number, counts: new Map() };
    const count = (this.#minute.counts.get(key) ?? 0) + 1;
    this.#minute.counts.set(key, count);
    return count;
  }
}
