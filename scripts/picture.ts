// Makes the pictures of terminals in docs/images, each from a real run.
import { writeFileSync } from 'node:fs';
import { projectPath } from '../src/lab/project.js';
import { demoOutput } from './picture/demo.js';
import { statusOutput } from './picture/status.js';
import { terminalSvg } from './picture/terminal-svg.js';

function draw(name: string, title: string, command: string, output: string): void {
  writeFileSync(projectPath(`docs/images/${name}.svg`), terminalSvg(title, `$ \x1b[1m${command}\x1b[0m\n${output}`));
}

draw('status', 'rekindle status during a rollout', 'rekindle status', await statusOutput());
draw('demo', 'The demo fences a dead node, and sums up its five scenes', 'npm start', await demoOutput());
