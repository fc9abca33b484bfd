import { readdirSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

// The rigs are checked like the source.
const tests = ['**/*.test.ts', 'test/{e2e,nodes,package,release,safety,support,vm}/**/*.ts'];

const belowControllers = ['api', 'decisions', 'kube', 'fence', 'notify', 'utils'];
const belowLab = [...belowControllers, 'controllers', 'webhook', 'agent', 'insight', 'importers'];

/** The other folders of `src` that each folder may import. */
const mayImport = {
  utils: [],
  api: ['utils'],
  kube: ['utils'],
  decisions: ['api', 'utils'],
  fence: ['api', 'utils'],
  notify: ['api', 'utils'],
  controllers: belowControllers,
  webhook: ['api', 'decisions', 'kube', 'fence', 'utils'],
  agent: ['api', 'decisions', 'kube', 'utils'],
  insight: ['api', 'decisions', 'utils'],
  importers: ['api', 'decisions', 'utils'],
  lab: belowLab,
  cli: [...belowLab, 'lab'],
};

const unplaced = readdirSync(join(import.meta.dirname, 'src')).find((name) => !(name in mayImport) && name[0] !== '.');
if (unplaced) throw new Error(`Say in eslint.config.js what src/${unplaced} may import.`);

/** A rule that goes by where an import leads: `src/fence/agents` and `src/cli/agent` are not `src/agent`. */
const layout = {
  create(context) {
    const partsOf = (path) => relative(import.meta.dirname, path).split(sep);
    const [, folder] = partsOf(context.filename);
    const check = ({ source }) => {
      if (typeof source?.value !== 'string' || !source.value.startsWith('.')) return;
      const [top, target] = partsOf(resolve(dirname(context.filename), source.value));
      if (top === 'src' && (target === folder || mayImport[folder].includes(target))) return;
      const allowed = mayImport[folder].map((other) => `src/${other}`).join(', ');
      context.report({ node: source, message: `src/${folder} may import only: ${allowed || 'libraries'}.` });
    };
    return { 'ImportDeclaration, ImportExpression, ExportAllDeclaration, ExportNamedDeclaration': check };
  },
};

const ONE_CLIENT = 'Use httpRequest in src/utils/http-client.ts.';
const httpClients = ['node:http', 'node:https'].map((name) => ({
  name,
  importNames: ['default', 'get', 'request'],
  message: ONE_CLIENT,
}));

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
  {
    files: ['src/**/*.ts'],
    ignores: tests,
    plugins: { rekindle: { rules: { layout } } },
    rules: { 'rekindle/layout': 'error' },
  },
  {
    files: ['src/**/*.ts'],
    // Downloads follow redirects and carry no credentials, so they use fetch.
    ignores: [...tests, 'src/utils/http-client.ts', 'src/lab/install/downloads.ts'],
    rules: {
      'no-restricted-imports': ['error', { paths: httpClients }],
      'no-restricted-globals': ['error', { name: 'fetch', message: ONE_CLIENT }],
    },
  },
  {
    files: ['src/decisions/**/*.ts'],
    ignores: tests,
    rules: {
      'no-restricted-imports': ['error', { patterns: [{ regex: '^node:(?!util$)', message: 'Decisions are pure.' }] }],
    },
  },
);
