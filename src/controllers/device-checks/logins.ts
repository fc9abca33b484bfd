import type { DeviceReport } from '../../api/remediation-status.js';
import type { Device } from '../../fence/device.js';

/** One refusal may be about the rights to one plug. Devices commonly lock an account after three. */
const MAX_REFUSALS = 2;
const NOT_REFUSED = -1;

const NOT_ASKED: DeviceReport = {
  result: 'LoginRefused',
  message:
    'The device has just refused this login for other nodes. It was not asked again, so that it locks no account',
};

/** Keeps one round of checks from sending a refused login to a PDU or a hypervisor once for each of its nodes. */
export class Logins {
  /** By host and login: how often it was refused, once the checks so far have ended. The keys hold secrets. */
  readonly #refusals = new Map<string, Promise<number>>();

  /** Checks with the same login take turns, until one of them is not refused. */
  async check<T extends { readonly report: DeviceReport }>(
    { agent, location, options, secrets }: Device,
    ask: () => Promise<T>,
  ): Promise<T | { readonly report: DeviceReport }> {
    if (location.host === undefined) return ask();
    const key = JSON.stringify([agent, location.host, options.username, secrets]);
    const before = this.#refusals.get(key) ?? Promise.resolve(0);
    const reply = before.then(async (count) => (count < MAX_REFUSALS ? ask() : { report: NOT_ASKED }));
    const countAfter = async (count: number): Promise<number> =>
      count !== NOT_REFUSED && (await reply).report.result === 'LoginRefused' ? count + 1 : NOT_REFUSED;
    this.#refusals.set(
      key,
      before.then(countAfter).catch(() => before),
    );
    return reply;
  }
}
