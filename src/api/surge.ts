import { z } from 'zod';
import { isObjectName } from '../utils/kube-object.js';
import { type ConfigMap, deployments } from './builtin.js';
import { allow } from './permission.js';

/** The ConfigMap, in the controller's namespace, that holds each surge under the UID of its Deployment. */
export const SURGES_NAME = 'rekindle-surges';

const objectName = z.string().refine(isObjectName);
const stored = z.object({ version: z.literal(1), namespace: objectName, name: objectName, replicas: z.int().min(0) });

/** A Deployment that we may have given one more pod. */
export interface Surge {
  readonly uid: string;
  readonly namespace: string;
  readonly name: string;
  /** What it had before. */
  readonly replicas: number;
}

export function surgeText({ namespace, name, replicas }: Surge): string {
  return JSON.stringify({ version: 1, namespace, name, replicas } satisfies z.input<typeof stored>);
}

function parseSurge(uid: string, text: string): Surge | undefined {
  try {
    const { namespace, name, replicas } = stored.parse(JSON.parse(text));
    return { uid, namespace, name, replicas };
  } catch {
    return undefined;
  }
}

/** `unreadable` has the keys of entries that are damaged, or of a newer version. */
export function surgesIn(configMap: ConfigMap | undefined): { surges: Surge[]; unreadable: string[] } {
  const entries = Object.entries(configMap?.data ?? {}).map(([uid, text]) => ({ uid, surge: parseSurge(uid, text) }));
  return {
    surges: entries.flatMap(({ surge }) => surge ?? []),
    unreadable: entries.filter(({ surge }) => !surge).map(({ uid }) => uid),
  };
}

/** It can stop every Deployment, so it is bound only on request. It cannot change what a pod runs. */
export const surgeRole = {
  name: 'rekindle-surge',
  rules: [allow(deployments, ['get']), allow(deployments, ['patch'], 'scale')],
};

export const SURGE_RIGHT_ADVICE = `Set the chart value controller.allowSurge, or bind the ClusterRole ${surgeRole.name}`;
