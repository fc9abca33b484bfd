import { expect, it } from '@jest/globals';
import { at, nodeWith } from '../../test/support/fencing-facts.js';
import { OUT_OF_SERVICE_TAINT } from '../api/fencing-vocabulary.js';
import { fencingCheck } from './checks/fencing.js';
import { overview } from './overview.js';

const FENCED = {
  ...{ phase: 'Finished', nodeName: 'n', nodeUid: 'n-uid', bootId: 'first', fencedAt: at(-60) },
  taints: [OUT_OF_SERVICE_TAINT.key],
};

it.each([
  { name: 'a node that is back', want: true },
  { name: 'a node that is still down', node: { ready: 'Unknown' } },
  { name: 'a node that is Ready from before its fence', node: { bootID: 'first' } },
  { name: 'a node without the taint', node: { taints: [] } },
  { name: 'another Node of that name', fencing: { nodeUid: 'old' } },
  { name: 'a fence that has not ended', fencing: { phase: 'PoweringOn' } },
  { name: 'a remediation that is being deleted', metadata: { deletionTimestamp: at(0) } },
  { name: 'a remediation that its owner deletes', metadata: { ownerReferences: [{ kind: 'NodeHealthCheck' }] } },
])('status and check judge the taints of $name', ({ node, fencing, metadata, want = false }) => {
  const nodes = [nodeWith({ ready: 'True', bootID: 'second', taints: [OUT_OF_SERVICE_TAINT], ...node })];
  const status = { conditions: [{ type: 'Succeeded', status: 'True' }], fencing: { ...FENCED, ...fencing } };
  const remediations = [{ metadata: { namespace: 'ns', name: 'x', ...metadata }, status }];
  const { warnings } = overview({ policies: [], records: [{ metadata: { name: 'n' } }], remediations, nodes }, []);
  const findings = fencingCheck.find({ nodes, remediations, templates: [] }, 0);
  expect(warnings.some((text) => text.includes('taints'))).toBe(want);
  expect(findings.some(({ reason }) => reason === 'NodeStillTainted')).toBe(want);
});
