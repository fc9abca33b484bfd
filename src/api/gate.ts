import { printable, truncate } from '../utils/text.js';

export type GateMoment = 'beforeDrain' | 'afterBoot';

/** What the annotation of a gate says. `cause` is the text that may follow `failed`. */
export type GateAnswer = { readonly is: 'waiting' | 'done' } | { readonly is: 'failed'; readonly cause: string };

const MAX_CAUSE_LENGTH = 200;

/** Any other text keeps the gate waiting, so a keeper may note its progress there. */
export function gateAnswer(value = ''): GateAnswer {
  const text = value.trim();
  if (text.toLowerCase() === 'done') return { is: 'done' };
  const failed = /^failed(?::|$)/i.exec(text);
  if (!failed) return { is: 'waiting' };
  return { is: 'failed', cause: truncate(printable(text.slice(failed[0].length)), MAX_CAUSE_LENGTH) };
}

/** Names one asking of a gate, in the Node's record of marks. */
export function gateRound(workId: string, when: GateMoment): string {
  return `${workId}/${when}`;
}

export function parseGateRound(round = ''): { workId: string; when: GateMoment } | undefined {
  const [, workId, when] = /^(.+)\/(beforeDrain|afterBoot)$/.exec(round) ?? [];
  return workId === undefined ? undefined : { workId, when: when as GateMoment };
}
