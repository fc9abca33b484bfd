import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

// The rigs are checked like the source.
const tests = ['**/*.test.ts', 'test/{e2e,nodes,package,release,support}/**/*.ts'];

/** The other folders of `src` that each folder may import. `cli` and `lab` may import anything. */
const mayImport = {
  utils: [],
  api: ['utils'],
  kube: ['utils'],
  decisions: ['api', 'utils'],
  fence: ['api', 'utils'],
  notify: ['api', 'utils'],
  controllers: ['api', 'decisions', 'kube', 'fence', 'notify', 'utils'],
  webhook: ['api', 'decisions', 'kube', 'fence', 'utils'],
  agent: ['api', 'decisions', 'kube', 'utils'],
};
const folders = [...Object.keys(mayImport), 'cli', 'lab'];

const layout = Object.entries(mayImport).map(([folder, allowed]) => {
  const forbidden = folders.filter((other) => other !== folder && !allowed.includes(other));
  const patterns = [
    {
      regex: `^(\\.\\./)+(${forbidden.join('|')})/`,
      message: `src/${folder} may import only: ${allowed.join(', ') || 'libraries'}.`,
    },
  ];
  if (folder === 'decisions') patterns.push({ regex: '^node:(?!util$)', message: 'Decisions are pure.' });
  return {
    files: [`src/${folder}/**/*.ts`],
    ignores: tests,
    rules: { 'no-restricted-imports': ['error', { patterns }] },
  };
});

export default defineConfig(
  { ignores: ['dist', '.cache'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: 'error' } },
  { files: tests, extends: [tseslint.configs.recommended] },
  {
    files: ['**/*.ts'],
    ignores: tests,
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      complexity: ['error', { max: 15, variant: 'modified' }],
      'max-depth': ['error', 3],
      'max-params': ['error', 4],
      'max-lines': ['error', { max: 300, skipBlankLines: true, skipComments: true }],
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  layout,
);
