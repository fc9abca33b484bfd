import { type Node, nodes } from '../../api/builtin.js';
import type { NodeReboot } from '../../api/node-reboot.js';
import { trimNode } from '../../api/node.js';
import { nodeReboots } from '../../api/reboot-resources.js';
import { compareNames } from '../../insight/wording.js';
import { hasStatus } from '../../kube/api-error.js';
import type { KubeApi } from '../../kube/api.js';
import { list } from '../../kube/list.js';
import { decodeText } from '../../utils/decode-text.js';
import { messageOf, UserError } from '../../utils/errors.js';
import type { KubeObject, Resource } from '../../utils/kube-object.js';
import { readBounded, TooLargeError } from '../../utils/read-bounded.js';
import { quoted, shortList } from '../../utils/text.js';
import type { TargetFlags } from './flags.js';
import { listAll, type Session } from './session.js';

const MAX_INPUT_BYTES = 4 * 2 ** 20;
const MAX_SINGLE_READS = 20;

export interface Target {
  readonly name: string;
  readonly node: Node;
  readonly record: NodeReboot;
}

/** Takes `node/NAME` too, as `kubectl get -o name` prints it. Names are in lower case, whatever a host calls itself. */
export function objectName(word: string): string {
  const name = word.toLowerCase().replace(/^(nodes?|(nodereboot|rebootpolic(y|ies))s?(\.rekindle\.dev)?)\//, '');
  if (/^[a-z0-9][-a-z0-9.]{0,252}$/.test(name)) return name;
  throw new UserError(`${quoted(word)} cannot be a name. Give names with spaces or line breaks between them.`);
}

export async function readNames(input: AsyncIterable<Uint8Array>): Promise<string[]> {
  try {
    const text = decodeText(await readBounded(input, MAX_INPUT_BYTES));
    return text.split(/\s+/).filter(Boolean);
  } catch (cause) {
    if (cause instanceof TooLargeError) {
      throw new UserError('standard input is larger than 4 MiB. It should hold only names.', { cause });
    }
    throw new UserError(`cannot read standard input: ${messageOf(cause)}`, { cause });
  }
}

/** The arguments, with `-` replaced by the names on standard input. */
export async function givenNames(words: readonly string[]): Promise<string[]> {
  const piped = words.includes('-') ? await readNames(process.stdin) : [];
  const names = [...words.filter((word) => word !== '-'), ...piped].map(objectName);
  if (names.length === 0) throw new UserError('standard input holds no names.');
  return [...new Set(names)];
}

/** Those that exist, by name. */
async function readByName<T extends KubeObject>(
  api: KubeApi,
  resource: Resource<T>,
  names: readonly string[],
): Promise<Map<string, T>> {
  const few =
    names.length <= MAX_SINGLE_READS ? await Promise.all(names.map((name) => api.get(resource, { name }))) : [];
  // A list also tells a missing kind from a missing object.
  const found = few.length > 0 && few.every((object) => object !== undefined) ? few : await listAll(api, resource);
  return new Map(found.map((object) => [object.metadata.name, object]));
}

export function unknownNames(what: string, missing: readonly string[], known: Iterable<string>): UserError {
  const [first = ''] = missing;
  const all = [...known];
  const similar = all.filter((name) => name.includes(first) || first.startsWith(`${name}.`));
  const hint = similar.length > 0 ? `Did you mean ${shortList(similar)}?` : `It has ${shortList(all) || 'none'}.`;
  return new UserError(`this cluster has no ${what} named ${shortList(missing)}. ${hint}`);
}

/** All of them, or an error: a command never acts on a part of what was named. */
export async function readNamed<T extends KubeObject>(
  api: KubeApi,
  resource: Resource<T>,
  names: readonly string[],
): Promise<T[]> {
  const found = await readByName(api, resource, names);
  const missing = names.filter((name) => !found.has(name));
  if (missing.length > 0) throw unknownNames(resource.kind, missing, found.keys());
  return names.flatMap((name) => found.get(name) ?? []);
}

export async function nodesWithLabels(api: KubeApi, labelSelector: string | undefined): Promise<Node[]> {
  // To the API server an empty selector means every node, and it usually comes from an unset shell variable.
  if (labelSelector?.trim() === '') throw new UserError('the selector of -l is empty. Give one, such as pool=workers.');
  try {
    return await list(api, nodes, { labelSelector }, { trim: trimNode });
  } catch (error) {
    throw hasStatus(error, 400) ? new UserError(`the selector of -l is not valid: ${error.message}`) : error;
  }
}

/** By names, by `-l` or by `--all`. Never none. */
export async function chosenNodes(api: KubeApi, words: readonly string[], flags: TargetFlags): Promise<Node[]> {
  const { selector, all } = flags;
  const ways = [words.length > 0, selector !== undefined, all === true].filter(Boolean).length;
  if (ways === 0) throw new UserError('name a node, or choose nodes with -l SELECTOR.');
  if (ways > 1) throw new UserError('choose the nodes in one way only: by name, with -l or with --all.');
  if (words.length > 0) return readNamed(api, nodes, await givenNames(words));
  const matching = await nodesWithLabels(api, selector);
  if (matching.length === 0) throw new UserError('no node matches. See their labels: kubectl get nodes --show-labels');
  return matching.sort((a, b) => compareNames(a.metadata.name, b.metadata.name));
}

/** The chosen nodes, each with its NodeReboot. */
export async function chosenTargets({ api }: Session, words: readonly string[], flags: TargetFlags): Promise<Target[]> {
  const chosen = await chosenNodes(api, words, flags);
  const names = chosen.map(({ metadata }) => metadata.name);
  const records = await readByName(api, nodeReboots, names);
  const missing = names.filter((name) => !records.has(name));
  if (missing.length > 0) {
    throw new UserError(`there is no NodeReboot yet for ${shortList(missing)}. Check that the controller is running.`);
  }
  return chosen.flatMap((node) => {
    const record = records.get(node.metadata.name);
    return record ? { name: node.metadata.name, node, record } : [];
  });
}
