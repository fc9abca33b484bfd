import type { MaintenanceRequest } from '../../src/api/maintenance-request.js';
import type { MaintenancePhase } from '../../src/api/maintenance-vocabulary.js';

interface RequestSketch {
  readonly phase?: MaintenancePhase;
  readonly annotations?: Record<string, string>;
  readonly requester?: string;
  readonly isEnded?: boolean;
  readonly failure?: string;
}

/** For the node `a`. */
export function sketchedRequest(name: string, sketch: RequestSketch = {}): MaintenanceRequest {
  const { phase = 'Ready', annotations, requester = 'storage', isEnded = phase === 'Returning', failure } = sketch;
  const time = '2026-01-05T00:00:00Z';
  const condition = (type: string, isTrue: boolean, message: string) =>
    ({ type, status: isTrue ? 'True' : 'False', reason: phase, message, lastTransitionTime: time }) as const;
  const deletionTimestamp = isEnded ? time : undefined;
  return {
    metadata: { name, uid: 'uid', resourceVersion: '1', creationTimestamp: time, deletionTimestamp, annotations },
    spec: { nodeName: 'a', requester, expectedDuration: '30m' },
    status: {
      phase,
      conditions: [condition('Ready', phase === 'Ready', phase), condition('Failed', !!failure, failure ?? '')],
    },
  };
}
