import { expect, it } from '@jest/globals';
import { metadataXml } from '../../test/support/scripted-fence-agent.js';
import { remediationSpec } from '../api/remediation.js';
import { parseMetadata } from './agents/parse-metadata.js';
import { checkRemediationSpec } from './spec-check.js';

const check = (spec, options = {}) => checkRemediationSpec(remediationSpec.parse(spec), options);
const nodeparameters = { '--ip': { a: 'bmc' } };

it.each([
  { agent: 'fence_rekindle_wachdog', says: 'Did you mean fence_rekindle_watchdog?' },
  { agent: 'fence_rekindel_redfish', says: 'Did you mean fence_rekindle_redfish?' },
  { agent: 'fence_rekindle_ipmilan', says: 'They are fence_rekindle_redfish and fence_rekindle_watchdog.' },
])('names $agent as the only fault, with or without a look at the installed agents', async ({ agent, says }) => {
  const want = [{ path: 'spec.agent', message: expect.stringContaining(says) }];
  expect(await check({ agent })).toEqual(want);
  expect(await check({ agent }, { metadata: async () => undefined })).toEqual(want);
});

it('takes other agents, and an installed one of any name', async () => {
  expect(await check({ agent: 'fence_rekindle_watchdog' })).toEqual([]);
  expect(await check({ agent: 'fence_redfish', nodeparameters })).toEqual([]);
  const metadata = async () => parseMetadata(metadataXml());
  expect(await check({ agent: 'fence_rekindle_own', nodeparameters }, { metadata })).toEqual([]);
});
