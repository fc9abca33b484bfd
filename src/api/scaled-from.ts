import type { Deployment } from './builtin.js';
import { CONTROLLER_NAME } from './install.js';

/** On the controller's Deployment, while `rekindle cleanup` keeps it at 0: the replicas that it had. */
export const SCALED_FROM_ANNOTATION = 'rekindle.dev/cleanup-scaled-from';

/** Undefined unless the Deployment is at 0 because of a cleanup that has not finished. */
export function scaledFrom(deployment: Deployment | undefined): number | undefined {
  const text = deployment?.metadata.annotations?.[SCALED_FROM_ANNOTATION] ?? '';
  return deployment?.spec?.replicas === 0 && /^[1-9]\d{0,5}$/.test(text) ? Number(text) : undefined;
}

/** The arguments with which kubectl starts the controller again. */
export function scaleBackArgs(namespace: string, replicas: number): string[] {
  return ['scale', 'deployment', CONTROLLER_NAME, '-n', namespace, `--replicas=${replicas}`];
}
