import type { RebootPolicy } from './reboot-policy.js';
import { PAUSED_ANNOTATION } from './reboot-vocabulary.js';

export function isPaused({ metadata, spec }: RebootPolicy): boolean {
  const annotation = metadata.annotations?.[PAUSED_ANNOTATION];
  return spec?.paused === true || (annotation !== undefined && annotation.toLowerCase() !== 'false');
}
