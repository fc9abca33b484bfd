import type { Command } from 'commander';
import { agentCommand } from './agent/command.js';
import { controllerCommand } from './controller/command.js';

/** Each one declares flags only and imports its action lazily, so that no command pays for another's libraries. */
export const commands: readonly ((program: Command) => void)[] = [controllerCommand, agentCommand];
