import type { Lab } from '../../../src/lab/lab.js';
import { startProxiedController } from './proxied-controller.js';

/**
 * A controller that gets SIGKILL after each write that the API server accepts, before it sees the reply, and is started
 * again.
 *
 * `sparesRepeats` lets it survive a write that it has already died of, as it must where an effect directly follows its
 * stored intent.
 */
export async function startCrashingController(lab: Lab, { sparesRepeats = false } = {}) {
  const crashes: string[] = [];
  const fatal = new Set<string>();
  let armed = false;
  let restarting: Promise<void> | undefined;

  const controller = await startProxiedController(lab, 'crashing', ({ method, url, body, reply }) => {
    const isStep = method !== 'GET' && reply.statusCode! < 300 && !/\/(events|rebootpolicies)\b/.test(url);
    // Times and versions differ between repeats.
    const write = `${method} ${url} ${body.replace(/\d+/g, '')}`;
    if (!armed || !isStep || (sparesRepeats && fatal.has(write))) return true;
    fatal.add(write);
    crashes.push(`${method} ${url.replace(/\?.*/, '')}`);
    restarting ??= controller.kill().then(() => {
      restarting = undefined;
      if (!lab.workspace.signal.aborted) controller.launch();
    });
    return false;
  });
  return {
    crashes,
    arm: () => (armed = true),
    /** Each crash costs a new start, which is slow on a busy machine. So a wait is repeated while crashes go on. */
    async outlast<T>(wait: () => Promise<T>): Promise<T> {
      for (;;) {
        const before = crashes.length;
        try {
          return await wait();
        } catch (error) {
          if (crashes.length === before) throw error;
        }
      }
    },
    async stop() {
      armed = false;
      await restarting;
      await controller.kill();
    },
  };
}
