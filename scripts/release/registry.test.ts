import { expect, it } from '@jest/globals';
import { lookUpAdvice } from './registry.js';

const NO_TLS = 'http: server gave HTTP response to HTTPS client';

it.each([
  { failure: NO_TLS, want: 'add --plain-http' },
  { failure: NO_TLS, plainHttp: true, want: 'as an insecure registry' },
  { failure: 'dial tcp 127.0.0.1:5000: connect: connection refused', want: 'did not answer' },
  { failure: 'dial tcp: lookup registry.example.com: no such host', want: 'did not answer' },
  { failure: 'tls: failed to verify certificate: x509: certificate signed by unknown authority', want: 'certificate' },
])('does not advise --overwrite after "$failure"', ({ failure, plainHttp, want }) => {
  const advice = lookUpAdvice(failure, 'podman login', { plainHttp });
  expect(advice).toContain(want);
  expect(advice).not.toContain('--overwrite');
});

it('advises a login if the registry denies the question', () => {
  expect(lookUpAdvice('403: denied', 'podman login', {})).toMatch(/"podman login".*--overwrite/);
});
