import type { Node } from '../../../../src/api/builtin.js';
import { readyCondition } from '../../../../src/api/node.js';
import type { KubeObject, Resource } from '../../../../src/utils/kube-object.js';
import { toSecondTimestamp } from '../../../../src/utils/timestamp.js';

interface Entry {
  readonly manager: string;
  readonly operation: 'Update';
  readonly subresource: 'status' | undefined;
  readonly time: string;
  readonly fieldsV1: object;
}

interface Write {
  readonly manager: string;
  readonly subresource: 'status' | undefined;
  readonly at: number;
  readonly before: KubeObject | undefined;
  readonly after: KubeObject;
}

const RENEW_TIME = { 'f:spec': { 'f:renewTime': {} } };
const READY_STATUS = { 'f:status': { 'f:conditions': { 'k:{"type":"Ready"}': { 'f:status': {} } } } };
/** Stands for all the fields that nobody asks about. */
const OTHER_FIELDS = { 'f:metadata': {} };

/** The one field of each kind whose manager is followed. */
const FOLLOWED: Readonly<Record<string, { fields: object; read: (object: KubeObject) => unknown }>> = {
  Lease: {
    fields: RENEW_TIME,
    read: (lease: KubeObject & { spec?: { renewTime?: string } }) => lease.spec?.renewTime,
  },
  Node: { fields: READY_STATUS, read: (node: Node) => readyCondition(node)?.status },
};

/** Whoever changes a field takes it over, and each write stamps its manager's entry by the API server's clock. */
export function managedFieldsAfter({ kind }: Resource, write: Write): readonly Entry[] | undefined {
  const followed = FOLLOWED[kind];
  if (!followed) return undefined;
  const { manager, subresource, at, before, after } = write;
  const { managedFields = [] } = (before?.metadata ?? {}) as { managedFields?: readonly Entry[] };
  const takesOver = followed.read(after) !== (before && followed.read(before));
  const own = managedFields.find((entry) => entry.manager === manager && entry.subresource === subresource);
  const fieldsV1 = takesOver ? followed.fields : (own?.fieldsV1 ?? OTHER_FIELDS);
  const others = managedFields
    .filter((entry) => entry !== own)
    .map((entry) => (takesOver ? { ...entry, fieldsV1: OTHER_FIELDS } : entry));
  return [...others, { manager, operation: 'Update', subresource, time: toSecondTimestamp(at), fieldsV1 }];
}
