import type { ObjectMeta } from '../utils/kube-object.js';
import { PAUSED_ANNOTATION } from './reboot-vocabulary.js';

interface Pausable {
  readonly metadata: Pick<ObjectMeta, 'annotations'>;
  readonly spec?: { readonly paused?: boolean };
}

export function isPaused({ metadata, spec }: Pausable): boolean {
  const annotation = metadata.annotations?.[PAUSED_ANNOTATION];
  return spec?.paused === true || (annotation !== undefined && annotation.toLowerCase() !== 'false');
}
