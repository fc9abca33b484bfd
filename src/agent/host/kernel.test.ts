import * as fs from 'node:fs';
import { release, tmpdir, uptime } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { readKernel } from './kernel.js';

const [OLD, NEW] = ['6.1.0-40-amd64', '6.1.0-41-amd64'];
const entry = (title, kernel) =>
  `menuentry '${title}' --class os $menuentry_id_option 'id-${kernel}' {\n\tlinux\t/boot/vmlinuz-${kernel} ro\n}`;

/** With the constructs that Debian's and Ubuntu's generated menus have. */
const menu = (choice, more = '') => `
# set default=9
if [ "\${next_entry}" ] ; then
   set default="\${next_entry}"
else
   set default="${choice}"
fi
function note {
  if [ -n "\${a}" ]; then if [ -z "\${b}" ]; then echo 'if only'; fi; fi
}
${more}
${entry('Linux', NEW)}
submenu 'More' $menuentry_id_option 'id-more' {
${entry('New', NEW)}
${entry("Ada'\\''s", OLD)}
}
if [ -f $prefix/custom.cfg ]; then
  source $prefix/custom.cfg
fi
`;
const COUNTING = 'if [ -n "${boot_counter}" ]; then\nif [ x ]; then\nset default=1\nfi\nfi';
const LOADER_ENTRIES = {
  '/boot/grub/grub.cfg': undefined,
  '/boot/grub2/grub.cfg': `set default="\${saved_entry}"\n${COUNTING}\nblscfg\n`,
  '/boot/loader/entries/a.conf': `title A\nlinux /vmlinuz-${NEW}\n`,
};

let root;
beforeEach(() => void (root = fs.mkdtempSync(join(tmpdir(), 'rekindle-'))));
afterEach(() => fs.rmSync(root, { recursive: true }));

/** By default GRUB booted the old kernel, and the new one was installed since. */
function read({ cfg = menu('0'), env = '', files = {}, bootedLater = false, ...sources } = {}) {
  const all = {
    '/proc/stat': `cpu 1\nbtime ${bootedLater ? Math.ceil(Date.now() / 1000) + 60 : 1_700_000_000}\n`,
    '/proc/sys/kernel/osrelease': `${OLD}\n`,
    '/proc/cmdline': `BOOT_IMAGE=(hd0,gpt2)/vmlinuz-${OLD} ro\n`,
    '/sys/kernel/kexec_loaded': '0\n',
    ...{ [`/boot/vmlinuz-${OLD}`]: '', [`/boot/vmlinuz-${NEW}`]: '' },
    ...{ '/boot/grub/grub.cfg': cfg, '/boot/grub/grubenv': env, '/boot/grub2/grubenv': env, ...files },
  };
  for (const [path, text] of Object.entries(all).filter(([, each]) => each !== undefined)) {
    fs.mkdirSync(dirname(join(root, path)), { recursive: true });
    fs.writeFileSync(join(root, path), text);
  }
  return readKernel({ view: { root }, followsBootLoader: true, ...sources });
}

it("gives the boot's time and kernel", () => {
  expect(read()).toMatchObject({ bootedAt: '2023-11-14T22:13:20Z', kernel: { running: OLD, next: NEW } });
});

it("uses its own /proc where the host's is not mounted", () => {
  const { bootedAt, kernel } = readKernel({ view: { root }, followsBootLoader: true });
  expect(kernel).toEqual({ running: release() });
  expect(Math.abs(Date.now() - uptime() * 1000 - Date.parse(bootedAt))).toBeLessThan(60_000);
});

describe('the next kernel', () => {
  it.each([
    { name: 'a pin by place', cfg: menu('1>1'), want: OLD },
    { name: 'a pin by title', cfg: menu("More>Ada's"), want: OLD },
    { name: 'a pin by id', cfg: menu(`id-more>id-${OLD}`), want: OLD },
    { name: 'a saved entry', cfg: menu('${saved_entry}'), env: '# block\nsaved_entry=1>1\n####', want: OLD },
    { name: 'no saved entry yet', cfg: menu('${saved_entry}'), env: 'saved_entry=\n', want: NEW },
    { name: 'a saved entry that is not used', env: 'saved_entry=1>1\n', want: NEW },
    { name: 'an entry for one boot', env: 'next_entry=1>1\n', want: OLD },
    { name: 'a loader entry', files: LOADER_ENTRIES, env: 'saved_entry=a\n', want: NEW },
    { name: 'a custom.cfg that only adds', files: { '/boot/grub/custom.cfg': entry('Test', OLD) }, want: NEW },
  ])('follows $name', ({ want, ...given }) => {
    expect(read(given).kernel.next).toBe(want);
  });

  it.each([
    { name: 'no GRUB', files: { '/boot/grub/grub.cfg': undefined } },
    { name: 'a boot that GRUB did not make', files: { '/proc/cmdline': 'root=/dev/vda\n' } },
    { name: 'a kernel loaded for kexec', files: { '/sys/kernel/kexec_loaded': '1\n' } },
    { name: 'a reboot command that may choose', followsBootLoader: false },
    { name: 'a second default', cfg: menu('0', 'if [ x ]; then default=1; fi') },
    { name: 'a default in custom.cfg', files: { '/boot/grub/custom.cfg': 'set default=1' } },
    { name: 'another file that is run', cfg: menu('0', 'source /snapshots.cfg') },
    { name: 'an entry that may be absent', cfg: menu('0', `if [ x ]; then\n${entry('Maybe', OLD)}\nfi`) },
    { name: 'an entry that does not exist', cfg: menu('Gone') },
    { name: 'a submenu as the default', cfg: menu('1') },
    { name: 'a menu that is half written', cfg: menu('0').split('submenu')[0].slice(0, -2) },
    { name: 'loader entries with none saved', files: LOADER_ENTRIES },
    { name: 'a count of failed boots', files: LOADER_ENTRIES, env: 'saved_entry=a\nboot_counter=1\n' },
    { name: 'two menus that differ', files: { '/boot/grub2/grub.cfg': menu('1>1') } },
    { name: 'a menu whose kernel is gone', files: { [`/boot/vmlinuz-${NEW}`]: undefined } },
    { name: 'a kernel that this boot passed over', bootedLater: true },
  ])('is unknown with $name', (given) => {
    expect(read(given).kernel).toEqual({ running: OLD });
  });
});

describe('with needrestart', () => {
  const [old, rebuilt] = [{ state: 'old', newest: NEW }, { state: 'rebuilt' }];
  const files = { '/boot/grub/grub.cfg': undefined };

  // prettier-ignore
  it.each([
    { name: 'a newer kernel', found: old, files, next: NEW, need: `kernel ${NEW} is installed` },
    { name: 'a current kernel', found: { state: 'current' }, files, next: OLD },
    { name: 'no answer', found: { state: 'unknown' }, files },
    { name: 'no answer, but one from GRUB', found: { state: 'unknown' }, next: NEW, need: `kernel ${NEW} is installed` },
    { name: 'a pin in GRUB', found: old, cfg: menu('1>1'), next: OLD, note: `Kernel ${NEW} is installed, but GRUB is set to ${OLD}` },
    { name: 'a pin elsewhere, after one reboot', found: old, files, bootedLater: true, note: `The last boot did not load kernel ${NEW}, though it was installed` },
    { name: 'a new build', found: rebuilt, files, next: OLD, need: `a new build of kernel ${OLD} is installed` },
    { name: 'a new build that no reboot brings', found: rebuilt, files, bootedLater: true, next: OLD, note: `The last boot did not load a new build of kernel ${OLD}, though it was installed` },
  ])('makes the right thing of $name', ({ next, need, note, ...given }) => {
    const state = read(given);
    expect([state.kernel.next, state.need, ...state.notes]).toEqual([next, need, ...(note ? [note] : [])]);
  });
});
