import { expect, it } from '@jest/globals';
import { nodeWith, NOW } from '../../../test/support/fencing-facts.js';
import { REMEDIATION_TAINT } from '../../api/fencing-vocabulary.js';
import { isLeftOff, withLeftOff } from './left-off.js';
import { withFencingTaints } from './taints.js';

function annotated(annotations: object, ready = 'True') {
  const node = nodeWith({ ready });
  return { ...node, metadata: { ...node.metadata, annotations } };
}

it.each(['{"version":2,"taints":["a","b"]}', 'medik8s.io/fence-ag'])(
  'a fence adds and removes its taint, and keeps the record %s',
  (value) => {
    const annotations = { 'rekindle.dev/fencing-taints': value };
    const fence = {
      metadata: { uid: 'r' },
      status: { fencing: { nodeUid: 'n-uid', taints: [REMEDIATION_TAINT.key] } },
    };

    const tainted = withFencingTaints(annotated(annotations), { remediations: [fence], now: NOW });
    const { metadata, spec } = withFencingTaints(tainted, { remediations: [], now: NOW });

    expect(tainted.spec.taints).toMatchObject([REMEDIATION_TAINT]);
    expect([metadata.annotations, spec.taints]).toEqual([annotations, []]);
  },
);

it.each(['{"version":2,"at":"2026-01-01T00:00:00Z"}', '{"vers'])('keeps the left-off record %s', (value) => {
  const annotations = { 'rekindle.dev/left-off': value };
  expect(withLeftOff(annotated(annotations), undefined).metadata.annotations).toEqual(annotations);
  expect([isLeftOff(annotated(annotations)), isLeftOff(annotated(annotations, 'Unknown'))]).toEqual([false, true]);
});
