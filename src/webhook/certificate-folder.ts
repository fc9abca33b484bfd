import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Clock, sleep } from '../utils/clock.js';
import { decodeText } from '../utils/decode-text.js';
import { SECOND } from '../utils/duration.js';
import { messageOf, UserError } from '../utils/errors.js';
import type { Logger } from '../utils/logger.js';
import { type Certificate, type CertificateSource, readCertificate } from './certificate.js';

// Polled, because the kubelet updates a mounted Secret by swapping a link, which ends a watch on the files.
const RELOAD_MS = 5 * SECOND;

async function readFolder(folder: string): Promise<Certificate> {
  const read = async (name: string): Promise<string> => decodeText(await readFile(join(folder, name)));
  return readCertificate({ cert: await read('tls.crt'), key: await read('tls.key') });
}

/** A certificate that somebody else issues, renews and has the API server trust. Throws if there is none yet. */
export async function certificateFolder(
  folder: string,
  { clock, log }: { readonly clock: Clock; readonly log: Logger },
): Promise<CertificateSource> {
  let certificate = await readFolder(folder).catch((cause: unknown) => {
    throw new UserError(`--webhook-cert-dir: ${messageOf(cause)}`, { cause });
  });
  let lastProblem: string | undefined;
  const reload = async (): Promise<void> => {
    try {
      certificate = await readFolder(folder);
      lastProblem = undefined;
    } catch (error) {
      const problem = messageOf(error);
      if (problem !== lastProblem)
        log.warn({ error: problem }, 'cannot reload the webhook certificate; keeping the last');
      lastProblem = problem;
    }
  };
  return {
    async run(serve, signal) {
      while (!signal.aborted) {
        serve(certificate);
        await sleep(clock, RELOAD_MS, signal);
        await reload();
      }
    },
  };
}
