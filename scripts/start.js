import { installAndBuild } from './steps.js';

if (!installAndBuild()) process.exit(1);

// The demo runs in this process, so that it gets every signal that npm passes on.
process.argv.splice(2, 0, 'demo');
await import('../dist/rekindle.js');
