import { childController } from '../utils/abort.js';
import type { Clock } from '../utils/clock.js';
import { formatDuration, SECOND } from '../utils/duration.js';
import type { ProxyVariables } from '../utils/proxy.js';
import type { Send } from './attempt.js';
import { sendHttp } from './send-http.js';
import { sendMail } from './send-mail.js';

export const ATTEMPT_TIMEOUT_MS = 15 * SECOND;

/** Sends over the network, with a limit on the whole attempt. */
export function networkSender(clock: Clock, variables: ProxyVariables = {}): Send {
  return async (request, { signal, ca }) => {
    const attempt = childController(signal);
    const cancel = clock.after(ATTEMPT_TIMEOUT_MS, () => attempt.abort());
    const options = { signal: attempt.signal, ca };
    const failure = await (request.protocol === 'smtp'
      ? sendMail(request, options)
      : sendHttp(request, { ...options, clock, variables }));
    const timedOut = attempt.signal.aborted;
    cancel();
    attempt.abort();
    if (!failure || !timedOut) return failure;
    return { problem: `the receiver did not answer within ${formatDuration(ATTEMPT_TIMEOUT_MS)}`, retry: true };
  };
}
