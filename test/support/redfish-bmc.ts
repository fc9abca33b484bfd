import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { issueCertificate } from '../../src/webhook/certificate.js';

export const BMC_LOGIN = { '--username': 'root', '--password': ' pass "word" ' };
const SYSTEMS = '/redfish/v1/Systems';

interface MockSystem {
  readonly id: string;
  uuid?: string;
  power: string;
  /** What it has carried out. */
  readonly switches: string[];
  changedAt: number;
  before: string;
}

type Refusal = readonly [status: number, messageId: string];

interface Vendor {
  readonly id: string;
  readonly allowedValues?: readonly string[];
  readonly trailingSlash?: string;
  /** What it reports for how long after a switch. */
  readonly lag?: { readonly ms: number; readonly shows: 'the old state' | 'the transition' };
  /** Its answer to a command, if that is not to carry it out. */
  readonly refuses?: (type: string, system: MockSystem, sinceSwitchMs: number) => Refusal | undefined;
}

const VENDORS = {
  plain: { id: '1', allowedValues: ['On', 'ForceOff'] },
  dell: {
    id: 'System.Embedded.1',
    allowedValues: ['On', 'ForceOff', 'ForceRestart', 'GracefulShutdown', 'PushPowerButton', 'Nmi'],
    lag: { ms: 35_000, shows: 'the old state' },
    refuses(type, { power }, sinceSwitchMs) {
      if (power === (type === 'On' ? 'On' : 'Off')) return [409, 'IDRAC.2.8.PSU501'];
      return type === 'On' && sinceSwitchMs < 50_000 ? [409, 'Base.1.18.ActionParameterValueConflict'] : undefined;
    },
  },
  hpe: {
    id: '1',
    allowedValues: ['On', 'ForceOff', 'ForceRestart', 'PushPowerButton'],
    trailingSlash: '/',
    lag: { ms: 4000, shows: 'the transition' },
    refuses: (_type, _system, sinceSwitchMs) =>
      sinceSwitchMs < 10_000 ? [400, 'iLO.2.14.InvalidOperationForSystemState'] : undefined,
  },
  lenovo: { id: '1', allowedValues: ['On', 'ForceOff', 'ForceRestart'] },
  supermicro: { id: '1' },
  oldSupermicro: { id: '1', allowedValues: ['GracefulShutdownGracefulRestart'] },
} satisfies Record<string, Vendor>;

let keyPair: ReturnType<typeof issueCertificate> | undefined;

interface BmcOptions {
  readonly vendor?: keyof typeof VENDORS;
  /** One for each system. */
  readonly uuids?: readonly (string | undefined)[];
  readonly now?: () => number;
}

export function redfishError(response: ServerResponse, [status, MessageId]: Refusal): true {
  response.writeHead(status).end(JSON.stringify({ error: { '@Message.ExtendedInfo': [{ MessageId }] } }));
  return true;
}

/** A BMC on loopback with the habits of one maker. Its certificate is for `localhost`. */
export async function redfishBmc({ vendor: name = 'plain', uuids = [undefined], now = Date.now }: BmcOptions = {}) {
  const vendor: Vendor = VENDORS[name];
  const { cert, key } = await (keyPair ??= issueCertificate('localhost', Date.now() + 86_400_000));
  const systems = uuids.map((uuid, index): MockSystem => {
    const id = index === 0 ? vendor.id : `Node${index}`;
    return { id, uuid, power: 'On', before: 'On', switches: [], changedAt: -Infinity };
  });
  const link = (path: string) => ({ '@odata.id': path + (vendor.trailingSlash ?? '') });
  const resetPath = ({ id }: MockSystem) => `${SYSTEMS}/${id}/Actions/ComputerSystem.Reset`;

  function resource(path: string) {
    if (path === '/redfish/v1') return { UUID: '11111111-2222-3333-4444-555555555555', Systems: link(SYSTEMS) };
    if (path === SYSTEMS) return { Members: systems.map(({ id }) => link(`${SYSTEMS}/${id}`)) };
    const system = systems.find(({ id }) => path === `${SYSTEMS}/${id}`);
    if (!system) return undefined;
    const lagging = vendor.lag?.shows === 'the old state' ? system.before : `Powering${system.power}`;
    const reset = { target: resetPath(system), 'ResetType@Redfish.AllowableValues': vendor.allowedValues };
    return {
      UUID: system.uuid ?? null,
      PowerState: now() - system.changedAt < (vendor.lag?.ms ?? 0) ? lagging : system.power,
      Actions: { '#ComputerSystem.Reset': reset },
    };
  }

  function reset(system: MockSystem, type: string): Refusal | undefined {
    const power = { On: 'On', ForceOff: 'Off' }[type];
    if (!power) return [400, 'Base.1.8.ActionParameterNotSupported'];
    const refusal = vendor.refuses?.(type, system, now() - system.changedAt);
    if (refusal || system.power === power) return refusal;
    system.switches.push(type);
    Object.assign(system, { before: system.power, power, changedAt: now() });
    return undefined;
  }

  function answer({ method, url = '', headers }: IncomingMessage, response: ServerResponse, body: string) {
    const login = Buffer.from(Object.values(BMC_LOGIN).join(':')).toString('base64');
    if (headers.authorization !== `Basic ${login}`) return redfishError(response, [401, 'Base.1.8.NoValidSession']);
    if (headers['accept-encoding'] === 'identity') return redfishError(response, [406, 'Base.1.8.GeneralError']);
    if (headers['if-match']) return redfishError(response, [412, 'Base.1.8.PreconditionFailed']);
    if (method === 'GET') {
      if (vendor.trailingSlash && !url.endsWith('/')) return response.writeHead(308, { location: `${url}/` }).end();
      const found = resource(url.replace(/\/$/, ''));
      return found ? response.end(JSON.stringify(found)) : redfishError(response, [404, 'Base.1.8.ResourceMissing']);
    }
    const system = systems.find((one) => url === resetPath(one));
    if (!system || headers['content-type'] !== 'application/json') return response.writeHead(415).end();
    const refusal = reset(system, JSON.parse(body).ResetType);
    return refusal ? redfishError(response, refusal) : response.writeHead(204).end();
  }

  const server = createServer({ cert, key }, async (request, response) => {
    const body = await text(request).catch(() => '');
    bmc.requests.push(request);
    if (bmc.delayMs > 0) await delay(bmc.delayMs);
    if (!bmc.intercept(request, response)) answer(request, response, body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  server.unref();
  const bmc = {
    ...{ server, systems, cert, system: systems[0], port: (server.address() as AddressInfo).port },
    requests: [] as IncomingMessage[],
    delayMs: 0,
    /** Replace it to answer in the BMC's place, and return something truthy then. */
    intercept: (() => false) as (request: IncomingMessage, response: ServerResponse) => unknown,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
  return bmc;
}
