// Loaded into the built executable, which exports nothing. It finds the root command, and prints its tree at the exit.
import { EventEmitter } from 'node:events';
import { writeFileSync } from 'node:fs';

let root;
const { on } = EventEmitter.prototype;
EventEmitter.prototype.on = function (event, listener) {
  if (event === 'option:version') root ??= this;
  return on.call(this, event, listener);
};

function describe(command, parent) {
  const path = parent ? `${parent} ${command.name()}` : 'rekindle';
  const args = command.registeredArguments.map(({ required, variadic, argChoices }) => ({
    required,
    variadic,
    argChoices,
  }));
  const own = { path, aliases: command.aliases(), args, options: command.options };
  return [own, ...command.commands.flatMap((child) => describe(child, path))];
}

process.on('exit', () => writeFileSync(process.env.COMMANDS_FILE, JSON.stringify(describe(root))));
