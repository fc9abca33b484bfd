import type { Command } from 'commander';
import { addClusterCommand, type ClusterFlags, selectorFlag, switchFlag, type TargetFlags } from '../cluster/flags.js';

export type ForecastFlags = ClusterFlags & TargetFlags;

export function forecastCommand(program: Command): void {
  addClusterCommand(program, {
    syntax: 'forecast',
    summary: 'draw a timeline of when each due node should reboot',
    options: [selectorFlag(), switchFlag('--all', 'a row for every node, however many there are')],
    examples: [
      ['forecast', 'When will the fleet be patched?'],
      ['forecast -l app=database -o json', 'When is it the turn of these nodes?'],
    ],
  }).action(async (flags: ForecastFlags) => (await import('./run.js')).showForecast(flags));
}
