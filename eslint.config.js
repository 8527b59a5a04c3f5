import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

const outsideWorld = ['node:*', '@oclif/*', '@kubernetes/*', 'chalk', 'cli-table3'];
const layers = ['model', 'decision', 'findings', 'explain', 'timeline', 'render', 'sources', 'cli'];

/** A pure layer imports only the layers before it, and touches no I/O or clock. */
const pureLayer = (layer) => ({
  files: [`src/lib/${layer}/**`],
  rules: {
    'no-restricted-imports': [
      'error',
      {
        patterns: [
          { group: outsideWorld, message: `${layer} is pure: take this as an argument.` },
          {
            group: layers.slice(layers.indexOf(layer) + 1).map((later) => `**/${later}/*`),
            message: `Data flows one way: ${layers.join(' > ')}.`,
          },
        ],
      },
    ],
    'no-restricted-globals': [
      'error',
      ...['process', 'console', 'fetch', 'performance', 'setTimeout', 'setInterval'],
    ],
    'no-restricted-properties': [
      'error',
      { object: 'Date', property: 'now' },
      { object: 'Math', property: 'random' },
    ],
    'no-restricted-syntax': [
      'error',
      { selector: 'NewExpression[callee.name="Date"][arguments.length=0]', message: 'Take `now`.' },
      { selector: 'ImportExpression', message: 'Pure layers import statically.' },
    ],
  },
});

export default defineConfig(
  { ignores: ['dist'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] } },
  {
    files: ['src/**'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': [
        'error',
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
    },
  },
  {
    files: ['**/*.js', '**/*.cjs'],
    languageOptions: { globals: globals.node },
  },
  {
    files: ['**/*.cjs'],
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
  ['model', 'decision', 'findings', 'explain', 'timeline'].map(pureLayer),
);
