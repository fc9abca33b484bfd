import { existsSync } from 'node:fs';
import { defaultEntry, imageOfEntry, parseGrubMenu } from './grub-menu.js';
import { type HostView, readSmallFile, tryLocate } from './host-files.js';

const FOLDERS = ['/boot/grub', '/boot/grub2'];
const MAX_BYTES = 2 ** 20;
/** Stock menus run these if they exist. */
const EXTRAS = ['custom.cfg', 'user.cfg'];

/** Undefined if there is no such file. */
function read(view: HostView, path: string): string | undefined {
  const local = tryLocate(view, path);
  if (local === undefined || !existsSync(local)) return undefined;
  const bytes = readSmallFile(local, MAX_BYTES);
  if (!bytes) throw new Error(`${path} is too large`);
  return bytes.toString();
}

function releaseOf(image: string | undefined): string | undefined {
  return /\/vmlinu[xz]-(\d[\w.+~-]{0,63}?)(\.efi\.signed)?$/.exec(image ?? '')?.[1];
}

function defaultImage(view: HostView, folder: string, text: string): string | undefined {
  const menu = parseGrubMenu(text);
  const mayChoose = (name: string): boolean =>
    !EXTRAS.includes(name) || /default|_entry/.test(read(view, `${folder}/${name}`) ?? '');
  const entry = defaultEntry(menu, read(view, `${folder}/grubenv`) ?? '');
  if (entry === undefined || [...menu.sources].some(mayChoose)) return undefined;
  if (!menu.usesLoaderEntries) return imageOfEntry(menu, entry);
  return /^linux[ \t]+(\S+)/m.exec(read(view, `/boot/loader/entries/${entry}.conf`) ?? '')?.[1];
}

/** The kernel that GRUB is set to boot, pinned or not. Undefined in any doubt. */
export function grubDefault(view: HostView, running: string, commandLine: string): string | undefined {
  // Without GRUB's mark, something else chose this kernel: a network boot, a hypervisor or kexec.
  if (releaseOf(/(?:^| )BOOT_IMAGE=(\S+)/.exec(commandLine)?.[1]) !== running) return undefined;
  try {
    const releases = FOLDERS.flatMap((folder) => {
      const text = read(view, `${folder}/grub.cfg`);
      return text === undefined ? [] : [releaseOf(defaultImage(view, folder, text))];
    });
    return new Set(releases).size === 1 ? releases[0] : undefined;
  } catch {
    return undefined;
  }
}
