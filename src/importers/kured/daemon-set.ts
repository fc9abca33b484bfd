import { posix } from 'node:path';
import { fieldsOf } from '../../utils/merge-patch.js';
import { at, listAt, textAt, textOf } from './fields.js';
import type { Findings } from '../findings.js';
import { type Argument, type ImportContext, type Installation, versionOfTag } from './installation.js';
import { flagNamed, kindOfFlag } from './kured-flags.js';

const POD = 'spec.template.spec';

function wordsOf(container: unknown, field: 'command' | 'args'): string[] {
  return listAt(container, field).map((word) => textOf(word) ?? '');
}

function imageOf(container: unknown): { readonly name?: string; readonly tag?: string } {
  const [name, tag] = posix.basename(textAt(container, 'image')?.split('@')[0] ?? '').split(':');
  return { name, tag };
}

export function kuredContainerOf(daemonSet: unknown): unknown {
  const namesOf = (container: unknown): (string | undefined)[] => [
    textAt(container, 'name'),
    imageOf(container).name,
    posix.basename(wordsOf(container, 'command')[0] ?? ''),
  ];
  return listAt(daemonSet, `${POD}.containers`).find((container) => namesOf(container).includes('kured'));
}

/** Reads `--flag=value`, `--flag value` and `--switch`. A word that is not a flag is never shown: it may be a URL. */
function parseArguments(words: readonly string[], findings: Findings): Argument[] {
  const args: Argument[] = [];
  for (let i = 0; i < words.length; i++) {
    const [, name, separator, inline] = /^--([\w-]+)(?:([= ])(.*))?$/s.exec(words[i] ?? '') ?? [];
    const flag = flagNamed(name ?? '');
    const origin = name ? `--${name}` : `argument ${i + 1}`;
    if (!flag) {
      findings.warn(origin, 'is not a flag of kured, and is left out');
      continue;
    }
    if (separator === ' ') findings.warn(origin, 'kured refuses a space in place of "=". It is read as it was meant');
    const text = inline ?? (kindOfFlag(flag) === 'switch' ? 'true' : words[++i]);
    if (text === undefined) findings.fail(origin, 'has no value');
    else args.push({ flag, text, origin });
  }
  return args;
}

export function fromDaemonSet(daemonSet: unknown, { findings }: ImportContext): Installation {
  const container = kuredContainerOf(daemonSet);
  for (const field of ['command', 'args', 'env']) {
    const value = at(container, field) ?? [];
    if (!Array.isArray(value)) findings.fail(field, 'must be a list');
  }
  const [program = 'kured', ...inCommand] = wordsOf(container, 'command');
  const isDirect = posix.basename(program).includes('kured');
  if (!isDirect)
    findings.fail('command', 'kured is started through another program. Put its flags in args, in a copy of the file');
  const hasNodeId = /--node-id|KURED_NODE_ID/.test(JSON.stringify(container));
  if (!hasNodeId) findings.warn('KURED_NODE_ID', 'is not set, so kured itself would not start as described here');
  return {
    args: isDirect ? parseArguments([...inCommand, ...wordsOf(container, 'args')], findings) : [],
    container: fieldsOf(container),
    pod: fieldsOf(at(daemonSet, POD)),
    version: versionOfTag(imageOf(container).tag),
    name: textAt(daemonSet, 'metadata.name'),
    namespace: textAt(daemonSet, 'metadata.namespace'),
    annotations: fieldsOf(at(daemonSet, 'metadata.annotations')),
  };
}
