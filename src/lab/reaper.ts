import { spawn } from 'node:child_process';
import type { Writable } from 'node:stream';

// A process is stopped before its children are listed, so that it cannot start another one unseen.
// To kill(2), 0 is our own group, -1 is every process, and 1 is init: only a number above 1 is ever signalled.
export const REAPER_SCRIPT = `
trap '' INT TERM HUP
end() {
  [[ $1 =~ ^[1-9][0-9]{0,8}$ && $1 != 1 ]] || return
  local child
  kill -STOP "$1" || return
  for child in $(cat /proc/"$1"/task/*/children); do end "$child"; done
  kill -KILL -- "-$1" "$1"
}
declare -A watched
while read -r verb pid; do
  [[ $pid =~ ^[0-9]+$ ]] || continue
  case $verb in
    watch) watched[$pid]=1 ;;
    forget) unset "watched[$pid]" ;;
    end) [[ -v watched[$pid] ]] && end "$pid" ;;
  esac
done
for pid in "\${!watched[@]}"; do end "$pid"; done
for attempt in 1 2 3 4 5; do rm -rf -- "$@" && break; sleep 0.2; done
`;

/**
 * A small process that holds a pipe from us. When the pipe closes, which the kernel does even if we are killed, it
 * ends the processes that it watches, with their descendants, and removes the folders.
 */
export class Reaper {
  readonly #pipe: Writable;
  readonly #exited: Promise<void>;

  constructor(folders: readonly string[]) {
    const child = spawn('bash', ['--norc', '-c', REAPER_SCRIPT, 'rekindle-lab-reaper', ...folders], {
      detached: true,
      cwd: '/',
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    this.#pipe = child.stdin.on('error', () => undefined);
    this.#exited = new Promise((resolve, reject) => child.on('exit', () => resolve()).on('error', reject));
  }

  /** `forget` a process once it has exited, because its id may be given to another. */
  tell(verb: 'watch' | 'forget' | 'end', pid: number): void {
    if (!Number.isSafeInteger(pid) || pid <= 1) throw new Error(`${pid} is not the id of a process of the lab`);
    if (this.#pipe.writable) this.#pipe.write(`${verb} ${pid}\n`);
  }

  /** Resolves when everything is cleaned up. */
  finish(): Promise<void> {
    this.#pipe.end();
    return this.#exited;
  }
}
