import { expect, it } from '@jest/globals';
import { templateFor } from './templates.js';

it('says that a mistyped nodeSelector leaves the node out', () => {
  const spec = { nodeSelector: { matchLabels: { pol: 'a' } }, template: { spec: {} } };
  const node = { metadata: { name: 'n', labels: { pool: 'a' } } };
  expect(() => templateFor([{ metadata: { name: 't' }, spec }], node)).toThrow('No nodeSelector there matches');
});
