import { ApiError } from '../../../../src/kube/api-error.js';
import type { CallOptions } from '../../../../src/kube/api.js';
import { SECOND } from '../../../../src/utils/duration.js';
import type { Resource } from '../../../../src/utils/kube-object.js';
import type { Process } from '../world/process.js';
import type { Author } from '../../safety/history.js';
import { refusal } from './store.js';

interface Call {
  readonly verb: string;
  readonly resource: Resource;
  readonly namespace?: string;
  readonly options: CallOptions | undefined;
}

/** What the network does to one request. */
interface Fate {
  readonly name?: string;
  readonly outMs: number;
  readonly backMs: number;
  /** The request is not carried out, and gets this. */
  readonly refusal?: Error;
  /** It is carried out, and still gets this. */
  readonly falseAlarm?: Error;
}

const TIMEOUT_MS = 15 * SECOND;
const LONGEST_DELAY_MS = 40 * SECOND;

function fateOf(process: Process, { verb, resource, namespace }: Call): Fate {
  const { random, weather } = process.world;
  const [outMs, backMs] = [random.between(1, 8), random.between(1, 8)];
  if (process.isCutOff) return { outMs, backMs, refusal: new Error('connect ECONNREFUSED') };
  const status = process.refusalOf(verb, resource, namespace);
  if (status) {
    const reason = status === 403 ? 'Forbidden' : 'InternalError';
    return { outMs, backMs, refusal: refusal(status, reason, `cannot ${verb} ${resource.plural}`) };
  }
  if (!random.chance(weather.badRequests)) return { outMs, backMs };
  const delayMs = random.between(100, random.pick([2 * SECOND, LONGEST_DELAY_MS]));
  return random.pick<() => Fate>([
    () => ({ name: 'is refused', outMs, backMs, refusal: refusal(500, 'InternalError', 'etcdserver: leader changed') }),
    () => ({ name: 'is lost', outMs: Infinity, backMs }),
    () => ({ name: 'loses its reply', outMs, backMs: Infinity }),
    () => ({ name: 'is reset after it took effect', outMs, backMs, falseAlarm: new Error('read ECONNRESET') }),
    () => ({
      name: 'gets a 504 after it took effect',
      outMs,
      backMs,
      falseAlarm: refusal(504, 'Timeout', 'timed out'),
    }),
    () => ({ name: `arrives ${delayMs} ms late`, outMs: delayMs, backMs }),
    () => ({ name: `is answered ${delayMs} ms late`, outMs, backMs: delayMs }),
  ])();
}

/** A request that its sender has given up still lands. */
function giveUpInTime(process: Process, { options }: Call, fate: Fate, reject: (error: unknown) => void): void {
  const timeoutMs = options?.timeoutMs ?? TIMEOUT_MS;
  process.delayed('read', process.world.now, process.world.now + Math.min(timeoutMs, fate.outMs + fate.backMs));
  process.clock.after(timeoutMs, () => reject(new Error('the API server did not answer in time')));
  options?.signal?.addEventListener('abort', () => reject(options.signal?.reason));
}

export function request<T>(process: Process, call: Call, work: (author: Author) => T): Promise<T> {
  const { world } = process;
  const signal = call.options?.signal;
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const author = process.author(call.verb);
    const fate = fateOf(process, call);
    const fail: (error: unknown) => void = reject;
    if (fate.name !== undefined) {
      world.note(process.name, `${call.verb} ${call.resource.plural} ${fate.name}`);
      giveUpInTime(process, call, fate, fail);
    }
    const arrive = (): void => {
      let [value, error]: [T | undefined, Error | undefined] = [undefined, fate.refusal ?? fate.falseAlarm];
      try {
        if (!fate.refusal) value = work(author);
      } catch (thrown) {
        if (!(thrown instanceof ApiError)) throw thrown;
        if (thrown.status === 400 || thrown.status === 422) world.onInvalidRequest(thrown);
        error ??= thrown;
      }
      process.later(fate.backMs, () => {
        if (signal?.aborted) fail(signal.reason);
        else if (error) fail(error);
        else resolve(value as T);
      });
    };
    process.callOut(() => world.loop.after(fate.outMs, arrive));
  });
}
