import { once } from 'node:events';
import { connect, isIP, type Socket } from 'node:net';
import { createTransport } from 'nodemailer';
import type { MailRequest } from '../api/receivers/request.js';
import { codeOf } from '../utils/errors.js';
import { checkServerIdentity } from '../utils/server-identity.js';
import type { Failure, SendOptions } from './attempt.js';
import { networkFailure } from './network-failure.js';

const STAGES: Readonly<Record<string, string>> = {
  EAUTH: 'the login',
  EENVELOPE: 'the sender or a recipient',
  EMESSAGE: 'the message',
  ETLS: 'STARTTLS',
};

function mailFailure(error: unknown): Failure {
  const { responseCode, message = '' } = error as { responseCode?: number; message?: string };
  if (responseCode !== undefined) {
    const stage = STAGES[codeOf(error) ?? ''] ?? 'the connection';
    return { problem: `the mail server refused ${stage} (${responseCode})`, retry: responseCode < 500 };
  }
  // nodemailer replaces the code of a TLS error with one of its own.
  return networkFailure(/certificate/i.test(message) ? { code: 'CERT_REJECTED' } : error);
}

async function converse(request: MailRequest, connection: Socket, ca: string | undefined): Promise<void> {
  const { host, port, tls, login, from, to, subject, text } = request;
  const transport = createTransport({
    ...{ host, port, connection, name: request.clientHost },
    ...{ secure: tls === 'implicit', requireTLS: tls === 'required', ignoreTLS: tls === 'never' },
    tls: { ca, servername: isIP(host) ? undefined : host, checkServerIdentity },
    authMethod: login?.method,
    auth:
      login?.method === 'XOAUTH2'
        ? { type: 'OAuth2', user: login.user, accessToken: login.pass }
        : login && { user: login.user, pass: login.pass },
  });
  await transport.sendMail({ from, to, subject, text, headers: { 'Auto-Submitted': 'auto-generated' } });
}

export async function sendMail(request: MailRequest, { signal, ca }: SendOptions): Promise<Failure | undefined> {
  // The socket is ours, because nodemailer has no way to abandon a conversation.
  const socket = connect({ host: request.host, port: request.port, signal });
  const broken = new Promise<never>((_resolve, reject) => socket.on('error', reject));
  try {
    await Promise.race([broken, once(socket, 'connect').then(() => converse(request, socket, ca))]);
    return undefined;
  } catch (error) {
    return mailFailure(error);
  } finally {
    socket.destroy();
  }
}
