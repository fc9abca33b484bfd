// The first process in a peer's network namespace. Arguments: RELAYS PROGRAM [ARGUMENT...]
// RELAYS is JSON: pairs of an address to listen on and one to connect to. Unix sockets lead out of the namespace.
import { execFileSync, spawn } from 'node:child_process';
import { type Address, relay } from './relay.js';

const [relays = '', program = '', ...args] = process.argv.slice(2);
execFileSync('ip', ['link', 'set', 'lo', 'up'], { env: { PATH: `${process.env.PATH ?? ''}:/usr/sbin:/sbin` } });
for (const [from, to] of JSON.parse(relays) as [Address, Address][]) await relay(from, to);
spawn(program, args, { stdio: 'inherit' }).on('exit', (code) => process.exit(code ?? 1));
