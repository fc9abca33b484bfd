import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { MalformedReviewError, parseReview, reviewReply } from './admission.js';

const kind = { group: 'rekindle.dev', kind: 'RebootPolicy' };
const request = { uid: 'u', kind, object: { metadata: { name: 'all' }, spec: {} }, oldObject: null };
const review = (changes = {}) =>
  JSON.stringify({ apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request: { ...request, ...changes } });

it('reads a review whose text is full of brackets and quotes', () => {
  const object = { spec: { text: `\\"${'[{'.repeat(200)}\\`, more: '['.repeat(200) } };
  expect(parseReview(review({ object, operation: 'CREATE' }))).toEqual({ ...request, object });
});

it.each([
  { body: '{"password": hunter2}', want: /^the body is not JSON$/ },
  { body: '[]', want: /^the body is not an AdmissionReview of admission.k8s.io\/v1$/ },
  { body: review().replace('/v1', '/v1beta1'), want: /: see apiVersion$/ },
  { body: review({ uid: 7 }), want: /: see request.uid$/ },
  { body: '['.repeat(7_000_000), want: /nested more than 100 deep/ },
])('refuses with $want', ({ body, want }) => {
  expect(() => parseReview(body)).toThrow(want);
});

it('gives a request or its own error for any body', () => {
  const text = review();
  const mutated = fc
    .tuple(fc.nat(text.length), fc.nat(10), fc.string({ unit: fc.constantFrom(...'[]{}:,"\\1') }))
    .map(([from, length, insert]) => text.slice(0, from) + insert + text.slice(from + length));
  const shaped = fc.dictionary(fc.constantFrom(...Object.keys(request)), fc.jsonValue()).map(review);
  const holds = (body: string) => {
    try {
      return parseReview(body).uid.length > 0;
    } catch (error) {
      return error instanceof MalformedReviewError;
    }
  };
  fc.assert(fc.property(fc.oneof(fc.string(), fc.json(), mutated, shaped), holds), { seed: 1, numRuns: 2000 });
});

it('answers with the uid of the request', () => {
  expect(reviewReply(request, { faults: [], warnings: ['look\nout'] })).toEqual({
    apiVersion: 'admission.k8s.io/v1',
    kind: 'AdmissionReview',
    response: { uid: 'u', allowed: true, warnings: ['look out'] },
  });
});

it('bounds a refusal, and lets no text in it steer a terminal', () => {
  const faults = Array.from({ length: 105 }, (_, i) => ({
    path: `spec.a[${i}]`,
    message: `\u001b[2J${'x'.repeat(9999)}`,
  }));
  const { allowed, status } = reviewReply(request, { faults, warnings: [] }).response;
  expect([allowed, status.code, status.details.causes.length]).toEqual([false, 422, 101]);
  expect(status.message).toMatch(/^spec\.a\[0\]: \[2Jx{495}…; .*; spec: has 5 more faults$/);
});
