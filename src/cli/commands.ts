import type { Command } from 'commander';
import { agentCommand } from './agent/command.js';
import { checkCommand } from './check/command.js';
import { cleanupCommand } from './cleanup/command.js';
import { completionCommand } from './completion/command.js';
import { controlCommands } from './control/command.js';
import { controllerCommand } from './controller/command.js';
import { demoCommand } from './demo/command.js';
import { diffCommand } from './diff/command.js';
import { explainCommand } from './explain/command.js';
import { fenceCommand } from './fence/command.js';
import { forecastCommand } from './forecast/command.js';
import { gateCommand } from './gate/command.js';
import { importCommand } from './import/command.js';
import { maintainCommand } from './maintain/command.js';
import { rebootCommand } from './reboot/command.js';
import { reportCommand } from './report/command.js';
import { statusCommand } from './status/command.js';
import { validateCommand } from './validate/command.js';
import { windowsCommand } from './windows/command.js';

/** Each one declares flags only and imports its action lazily, so that no command pays for another's libraries. */
export const commands: readonly ((program: Command) => void)[] = [
  statusCommand,
  explainCommand,
  forecastCommand,
  checkCommand,
  reportCommand,
  rebootCommand,
  maintainCommand,
  controlCommands,
  fenceCommand,
  validateCommand,
  windowsCommand,
  importCommand,
  cleanupCommand,
  controllerCommand,
  agentCommand,
  gateCommand,
  demoCommand,
  completionCommand,
  diffCommand,
];
