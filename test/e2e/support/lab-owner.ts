// Owns a lab until it is killed, or throws on SIGUSR2.
import { existsSync } from 'node:fs';
import { Daemon } from '../../../src/lab/daemon.js';
import { Lab } from '../../../src/lab/lab.js';

const lab = await Lab.start({ workloads: false, install: false });
await lab.addMachine('a', { bmc: true });

// Like a controller that is stopped while its fence agent hangs in a process group of its own.
const script = 'setsid sleep 987 & touch started; wait';
const parent = new Daemon(lab.workspace, { name: 'parent', command: 'sh', args: ['-c', script] });
parent.launch();
await parent.untilReady(() => existsSync(lab.workspace.path('started')));
parent.signal('SIGSTOP');

process.on('SIGUSR2', () => {
  throw new Error('a fault');
});
console.log('the lab is up');
