import { createInterface } from 'node:readline';
import { UserError } from '../../utils/errors.js';
import { paragraph } from '../terminal/layout.js';
import type { Session } from './session.js';

/** Returns only if a person agrees. */
export async function askFirst({ aside, server }: Session, consequence: string, question: string): Promise<void> {
  if (!process.stdin.isTTY || process.stdin.readableEnded) {
    throw new UserError(`${consequence} There is no terminal to ask on: add --yes to go ahead.`);
  }
  aside.print([...paragraph(consequence, aside.width), [{ text: `Cluster: ${server}`, tone: 'dim' }]]);
  process.stderr.write(`${question} [y/N] `);
  let answer = '';
  const lines = createInterface({ input: process.stdin, terminal: false });
  for await (answer of lines) break;
  lines.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new UserError('not confirmed, so nothing was changed.');
}
