import pLimit from 'p-limit';
import { z } from 'zod';
import { configMaps } from '../../api/builtin.js';
import { RECENT_FENCES_NAME } from '../../api/fencing-vocabulary.js';
import { timeOf } from '../../decisions/fencing/state.js';
import type { KubeApi } from '../../kube/api.js';
import { updateObject } from '../../kube/updates.js';
import type { ObjectMeta, ObjectRef } from '../../utils/kube-object.js';
import { toTimestamp } from '../../utils/timestamp.js';

/** The value under each node's name. `starts` has the time of each remediation's start by its UID. */
const record = z.object({ version: z.literal(1), nodeUid: z.string(), starts: z.record(z.string(), z.string()) });
type NodeRecord = z.output<typeof record>;

function parseRecord(text: string | undefined): NodeRecord | undefined {
  try {
    return record.parse(JSON.parse(text ?? ''));
  } catch {
    return undefined;
  }
}

function startsOf(text: string | undefined, node: ObjectMeta): [string, string][] {
  const parsed = parseRecord(text);
  return parsed?.nodeUid === node.uid ? Object.entries(parsed.starts) : [];
}

/** When each node was fenced lately. It is kept in a ConfigMap because remediations are deleted when they are done. */
export class RecentFences {
  readonly #api: KubeApi;
  readonly #ref: ObjectRef;
  readonly #periodMs: number;
  /** A rack's fences would otherwise all conflict with each other. */
  readonly #oneAtATime = pLimit(1);

  constructor(api: KubeApi, namespace: string, periodMs: number) {
    this.#api = api;
    this.#ref = { namespace, name: RECENT_FENCES_NAME };
    this.#periodMs = periodMs;
  }

  async startsOfOthers(node: ObjectMeta, remediationUid: string): Promise<number[]> {
    const stored = await this.#api.get(configMaps, this.#ref);
    return startsOf(stored?.data?.[node.name], node).flatMap(([uid, at]) => (uid === remediationUid ? [] : timeOf(at)));
  }

  /** Counts a remediation once, however often it is added, and forgets what is older than the period. */
  add(node: ObjectMeta, remediationUid: string, now: number): Promise<void> {
    const isRecent = (at: string): boolean => timeOf(at) + this.#periodMs > now;
    const withStart = (data: Readonly<Record<string, string>> = {}): Record<string, string> => {
      const kept = Object.entries(data).filter(([, text]) =>
        Object.values(parseRecord(text)?.starts ?? {}).some(isRecent),
      );
      const earlier = startsOf(data[node.name], node).filter(([, at]) => isRecent(at));
      const starts = { ...Object.fromEntries(earlier), [remediationUid]: toTimestamp(now) };
      return { ...Object.fromEntries(kept), [node.name]: JSON.stringify({ version: 1, nodeUid: node.uid, starts }) };
    };
    return this.#oneAtATime(async () => {
      const stored = await this.#api.get(configMaps, this.#ref);
      const updated =
        stored && (await updateObject(this.#api, configMaps, stored, (map) => ({ ...map, data: withStart(map.data) })));
      if (!updated) await this.#api.create(configMaps, { metadata: this.#ref, data: withStart() });
    });
  }
}
