import { installAndBuild } from './steps.js';

if (process.platform !== 'linux') {
  console.error('error: the lab needs Linux. Use a Linux VM or container.');
  process.exit(1);
}
if (!installAndBuild()) process.exit(1);

// The demo runs in this process, so that it gets every signal that npm passes on.
process.argv.splice(2, 0, 'demo');
await import('../dist/rekindle.js');
