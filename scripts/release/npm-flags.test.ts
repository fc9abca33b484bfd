import { expect, it } from '@jest/globals';
import { npmKeptDryRun } from './npm-flags.js';

it.each([
  { env: { npm_config_dry_run: 'true' }, want: true },
  { env: { npm_config_dryrun: 'true' }, want: true },
  { env: { NPM_CONFIG_DRY_RUN: '1' }, want: true },
  { env: { npm_config_dry_run: '' }, want: false },
  { env: { npm_config_dry_run: 'false' }, want: false },
  { env: { npm_config_loglevel: 'silent' }, want: false },
])('sees in $env whether npm kept --dry-run', ({ env, want }) => expect(npmKeptDryRun(env)).toBe(want));
