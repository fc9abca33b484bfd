import { expect, it } from '@jest/globals';
import { meansAbsent, parsePlatforms, parseRegistry, releaseOf } from './names.js';

it.each(['registry.example.com/team', 'example.com:5000/a/b-c_d', 'localhost/team', '127.0.0.1:5000/x', 'hub:443/x'])(
  'takes the registry %s, with or without a last slash',
  (text) => expect([parseRegistry(text), parseRegistry(`${text}/`)]).toEqual([text, text]),
);

it.each([
  '',
  'example.com',
  'team/tools',
  'oci://example.com/team',
  'example.com/Team',
  'example.com/team:1.0',
  'example.com//team',
  'example.com/team,push=false',
])('refuses the registry "%s"', (text) => expect(() => parseRegistry(text)).toThrow('registry.example.com/team'));

it('takes each known platform once, and no other', () => {
  expect(parsePlatforms('linux/arm64, linux/amd64,linux/arm64')).toEqual(['linux/arm64', 'linux/amd64']);
  for (const text of ['', 'arm64', 'linux/amd64,']) expect(() => parsePlatforms(text)).toThrow('Choose from');
});

it.each(['1.2', 'v1.2.3', '1.2.3+build', ''])('refuses the version "%s"', (version) => {
  expect(() => releaseOf('example.com/team', version)).toThrow('the version in package.json');
});

it.each([
  { isAbsent: true, message: 'reading manifest 1.2.3 in example.com/team/rekindle: manifest unknown' },
  { isAbsent: true, message: 'name unknown: repository name not known to registry' },
  { isAbsent: true, message: 'Error: example.com/team/charts/rekindle:1.2.3: not found' },
  { isAbsent: true, message: 'unknown: artifact team/rekindle:1.2.3 not found' },
  { isAbsent: false, message: 'requested access to the resource is denied' },
  { isAbsent: false, message: 'unauthorized: authentication required' },
  { isAbsent: false, message: 'dial tcp 127.0.0.1:5000: connect: connection refused' },
  { isAbsent: false, message: 'exec: "docker-credential-pass": executable file not found in $PATH' },
  { isAbsent: false, message: 'basic credential not found' },
])('takes the version for absent ($isAbsent) after: $message', ({ isAbsent, message }) => {
  expect(meansAbsent(message, '1.2.3')).toBe(isAbsent);
});
