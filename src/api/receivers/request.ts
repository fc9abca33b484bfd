import type { Message } from './message.js';

export interface HttpRequest {
  readonly protocol: 'http';
  readonly method: string;
  readonly url: string;
  /** Names are in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string;
  /** Finds in a reply what its status does not tell. The words returned are shown, so they must hold no secret. */
  readonly refusal?: (body: string) => string | undefined;
  /** Finds the real status in a reply that has a wrong one. */
  readonly statusIn?: (body: string) => number | undefined;
}

export interface MailRequest {
  readonly protocol: 'smtp';
  readonly host: string;
  readonly port: number;
  readonly tls: 'implicit' | 'required' | 'offered' | 'never';
  readonly clientHost?: string;
  readonly login?: { readonly method?: 'CRAM-MD5' | 'XOAUTH2'; readonly user: string; readonly pass: string };
  readonly from: { readonly name: string; readonly address: string };
  readonly to: string;
  readonly subject: string;
  readonly text: string;
}

export type Request = HttpRequest | MailRequest;

/** Makes the requests for one message: one for each chat or recipient, always in the same order. */
export type Composer = (message: Message) => Request[];

export function post(
  url: string,
  contentType: string,
  body: string,
  headers: HttpRequest['headers'] = {},
): HttpRequest {
  return { protocol: 'http', method: 'POST', url, headers: { 'content-type': contentType, ...headers }, body };
}

export function postJson(url: string, payload: object, headers?: HttpRequest['headers']): HttpRequest {
  return post(url, 'application/json', JSON.stringify(payload), headers);
}

/** Undefined unless the text is a JSON object. */
export function jsonObject(text: string): Readonly<Record<string, unknown>> | undefined {
  try {
    return text.trimStart().startsWith('{') ? (JSON.parse(text) as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}
