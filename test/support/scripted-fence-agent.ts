import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const option = (name: string, type = 'string', extra = ''): string =>
  `<parameter name="${name}" ${extra}><getopt mixed="--${name.replaceAll('_', '-')}"/><content type="${type}"/></parameter>`;

/** Metadata in the form that the common library prints. An action that ends in `!` is marked `automatic`. */
export function metadataXml(actions: readonly string[] = ['on', 'off', 'reboot', 'status']): string {
  const names = ['action', 'ip', 'username', 'password', 'password_script', 'method', 'delay', 'api_path', 'ssh_path'];
  const action = (name: string): string =>
    `<action name="${name.replace('!', '')}" automatic="${Number(name.endsWith('!'))}"/>`;
  return `<?xml version="1.0" ?>
<resource-agent name="fence_script"><longdesc>Switches 1 < 2 things</longdesc><parameters>
<parameter name="port" deprecated="1"><getopt mixed="-n, --plug=[id]"/><content type="string"/></parameter>
<parameter name="plug" obsoletes="port"><getopt mixed="-n, --plug=[id]"/><content type="string"/></parameter>
<parameter name="lanplus"><getopt mixed="-P, --lanplus"/><content type="boolean" default="1"/></parameter>
${names.map((name) => option(name)).join('\n')}
${['ssl_insecure', 'missing_as_off', 'help'].map((name) => option(name, 'boolean')).join('\n')}
</parameters><actions>${actions.map(action).join('')}</actions></resource-agent>`;
}

/** A fence agent whose `plug` is the folder of an `Outlet`. */
export function scriptedAgent(actions?: readonly string[]): string {
  return `#!/bin/bash
input=$(cat)
while IFS='=' read -r name value; do declare "$name=$value"; done <<<"$input"
if [ "$action" = metadata ]; then echo '${metadataXml(actions)}'; exit; fi
cd "$plug" || exit 1
echo "$action" >>calls
echo "$input" >input
echo "$# $$" >process
hook() { if [ -e "$1" ]; then . "./$1"; fi; }
switch() {
  [ "$(<power)" = "$1" ] && return
  echo "$1" >>switches
  echo "$1" >power
  if [ -e wire ]; then "$(<wire)" set power "$([ "$1" = on ] && echo 1 || echo 0)"; fi
}
hook "before-$action"
case $action in
  on | off) switch "$action" ;;
  reboot) switch off; switch on ;;
esac
hook "after-$action"
[ "$action" != status ] || [ "$(<power)" = on ] || exit 2
`;
}

type Hook = `${'before' | 'after'}-${'off' | 'on' | 'status' | 'reboot'}`;

/** A power outlet that `scriptedAgent` switches. */
export class Outlet {
  readonly plug: string;

  constructor(folder: string, powerCommand?: string) {
    this.plug = folder;
    mkdirSync(folder, { recursive: true });
    this.write('power', 'on');
    if (powerCommand) this.write('wire', powerCommand);
  }

  get power(): string {
    return this.read('power').trim();
  }

  /** The actions that the agent was run with. */
  get calls(): string[] {
    return this.read('calls').split('\n').filter(Boolean);
  }

  /** The real changes of the power: one cycle is `['off', 'on']`. */
  get switches(): string[] {
    return this.read('switches').split('\n').filter(Boolean);
  }

  /** Whether an agent has come to the point set by `holdAt`. */
  get isHeld(): boolean {
    return existsSync(join(this.plug, 'held'));
  }

  /** Shell code for the agent to run at that point; none removes it. */
  at(hook: Hook, code?: string): this {
    if (code === undefined) rmSync(join(this.plug, hook), { force: true });
    else this.write(hook, code);
    return this;
  }

  /** Makes the agent wait at that point until `letGo`, if the shell condition holds. */
  holdAt(hook: Hook, condition = 'true'): this {
    this.write('hold', '');
    return this.at(hook, `if ${condition}; then : >held; while [ -e hold ]; do sleep 0.1; done; fi`);
  }

  letGo(): void {
    rmSync(join(this.plug, 'hold'));
  }

  /** Every action fails, as when the device is dead. */
  breakDown(message = 'Connection timed out'): this {
    for (const action of ['off', 'on', 'status'] as const) this.at(`before-${action}`, `echo '${message}' >&2; exit 1`);
    return this;
  }

  read(name: string): string {
    const path = join(this.plug, name);
    return existsSync(path) ? readFileSync(path, 'utf8') : '';
  }

  write(name: string, text: string): void {
    writeFileSync(join(this.plug, name), text);
  }
}
