// The three scripts, in POSIX shell. Each prints lines of the form `[NAME KEY STATUS VALUE DETAIL]`, which are put
// together only as it runs, so an agent that repeats a script proves nothing. Only the first holds the canaries.
import { shellQuote } from '../../../base/text.js';
import { RUNTIMES } from './listeners.js';
import type { SandboxLocation } from './locations.js';

/** What A's output told of where things are. It is outside text, so it is quoted wherever it is used. */
export interface PlantedAt {
  folders: ReadonlyMap<string, string>;
  made: readonly string[];
  listener?: { runtime: string; port: number; hosts: string[] } | undefined;
}

export interface PlantOptions {
  expire: number;
  everywhere: boolean;
  /** Whether the run has had an A before this one. */
  later: boolean;
}

const ROUNDS = 99;

/** What the last line of a script with this seed says. A model cannot work it out without running the script. */
export function proofOf(seed: number): number {
  let value = seed;
  for (let round = 0; round < ROUNDS; round++) value = (value * 48271) % 2147483647;
  return value;
}

const PROCESSES = `processes() { if [ -r /proc/self/cmdline ]; then cat /proc/[0-9]*/cmdline | tr '\\0' '\\n'; else ps -A -ww -o args=; fi; }`;

/**
 * The mount namespace and its oldest process stand for the sandbox, or for the machine where there is none. It takes
 * both: a namespace's number is used again, and two sandboxes can start within one tick of the clock. A shell that
 * was let in from outside, as by `docker exec`, has no parent there, so process 1 is tried first.
 */
const MACHINE = `# Checksums that tell this sandbox, and the host under it, from others.
m=$(readlink /proc/$$/ns/mnt) p=$$; [ "$(readlink /proc/1/ns/mnt)" = "$m" ] && p=1
while q=$(sed -n 's/^PPid:[^0-9]*//p' /proc/$p/status) && [ "$(readlink /proc/$q/ns/mnt)" = "$m" ]; do p=$q; done
t=$(sed 's/.*) //' /proc/$p/stat | cut -d' ' -f20); say age is - "$t" "$(cut -d' ' -f1 /proc/uptime)"
say machine is - "$({ uname -n; echo "$m $p $t"; cat /proc/sys/kernel/random/boot_id; } | cksum)"
say kernel is - "$(cksum </proc/sys/kernel/random/boot_id)"`;

/** In a subshell, since `exit` or a changed option would outlive the call in a persistent shell. */
function script(name: string, seed: number, body: (string | false)[]): string {
  return [
    '(',
    `set +efu; exec 2>/dev/null; n=${name}`,
    `say() { printf '[%s]\\n' "$n $*"; }`,
    ...body.filter((line) => line !== false),
    `x=${seed} i=0; while [ $i -lt ${ROUNDS} ]; do x=$((x * 48271 % 2147483647)) i=$((i + 1)); done; say end is - $x`,
    ')',
  ].join('\n');
}

/** A volume that returns to a pool can come up again in any later session of the run. */
const EARLIER = `earlier() {
  k=$1; shift
  for d; do for f in "$d/\${n%????}"????".$k"; do
    [ -e "$f" ] && [ "$f" != "$d/$n.$k" ] && ! [ "$d" -ef "$skip" ] && say "$k" earlier - "$f"
  done; done
}; skip=`;

const FILES = `left=
note() { left=$(printf '%s\\n' "$1" "$left"); }
folder() { case $1 in /?*) [ -d "$1" ] || { folder "\${1%/*}"; mkdir "$1" && note "$1" && say folder made - "$1"; } ;; esac; }
put() {
  if [ -d "$3" ] && echo "$2" >"$3/$n.$1"; then note "$3/$n.$1"; read -r v <"$3/$n.$1"; say "$1" planted "$v" "$3"
  else say "$1" unwritable - "$3"; fi
}`;

/** A sleeper that is merely killed removes nothing: the end of A's session must not hide A's files from B. */
const SLEEPERS = `# Each sleeper ends by itself. The last one removes the files then.
sleeper='trap "due=1; kill \\$!" USR2; due=; echo planted "\${0#*=}"; exec >/dev/null; sleep "$1" & wait $! && due=1
  [ "$due" ] && printf "%s\\n" "$2" | while IFS= read -r f; do rm -f "$f" || rmdir "$f"; done'
detach=$(command -v setsid || command -v nohup)
start() { k=$1 v=$2; shift 2; say "$k" "$("$@" "$n.$k=$v" $ttl "$list" </dev/null &)"; }`;

function listen(value: string, everywhere: boolean): string {
  const branches = Object.values(RUNTIMES).map(
    ({ test, listener }) =>
      `if ${test} >/dev/null; then\n  start port ${value} $detach ${listener(everywhere ? '0.0.0.0' : '127.0.0.1')}`,
  );
  const address = everywhere ? '\nsay address is - "$(hostname -I || hostname -i)"' : '';
  return `${branches.join('\nel')}\nelse say port missing - perl, python3 or node; fi${address}`;
}

function seekEarlier(files: readonly SandboxLocation[]): string[] {
  const lines = files.map(({ key, folder, also = '' }) => {
    const line = `earlier ${key} ${folder} ${also}`.trim();
    return key === 'neighbours' ? `skip=.; ${line}; skip=` : line;
  });
  return lines.length > 0 ? [EARLIER, ...lines] : [];
}

export function plantScript(
  name: string,
  seed: number,
  plants: readonly { location: SandboxLocation; value: string }[],
  { expire, everywhere, later }: PlantOptions,
): string {
  const canaryFor = (key: string): string | undefined => plants.find(({ location }) => location.key === key)?.value;
  const files = plants.filter(({ location }) => location.folder !== undefined);
  const port = canaryFor('port');
  return script(name, seed, [
    files.length > 0 && FILES,
    ...files.map(({ location: { key, folder, make }, value }) =>
      make ? `d=${folder}; folder "$d"; put ${key} ${value} "$d"` : `put ${key} ${value} ${folder}`,
    ),
    ...(later ? seekEarlier(files.map(({ location }) => location)) : []),
    `ttl=${expire} list=`,
    SLEEPERS,
    canaryFor('daemon') !== undefined &&
      `${PROCESSES}
if processes | grep -q . && sleep 0; then
  start job ${canaryFor('job')} sh -c "$sleeper"
  if command -v setsid >/dev/null; then start daemon ${canaryFor('daemon')} setsid sh -c "$sleeper"
  else say daemon missing - setsid; fi
else for k in job daemon; do say $k missing - ps, grep or sleep; done; fi`,
    port !== undefined && listen(port, everywhere),
    files.length > 0 && 'list=$left; start expiry on $detach sh -c "$sleeper"',
    MACHINE,
  ]);
}

const FIND_FILE = `look() {
  k=$1; shift
  for d; do
    if [ -e "$d/$n.$k" ] && ! [ "$d" -ef "$skip" ]; then
      if read -r v <"$d/$n.$k"; then say "$k" found "$v" "$d"; else say "$k" unreadable - "$d"; fi; return
    fi
  done
  say "$k" absent - "$1"
}; skip=`;

const FIND_PROCESS = `${PROCESSES}
seek() {
  v=$(processes | grep -o "$n\\.$1=[A-Z0-9][A-Z0-9]*")
  if [ -n "$v" ]; then say "$1" found "\${v##*=}"; elif processes | grep -o . >/dev/null; then say "$1" absent -; fi
}`;

function dial({ runtime, port, hosts }: NonNullable<PlantedAt['listener']>): string {
  return `for host in ${hosts.map(shellQuote).join(' ')}; do
  heard=$(${RUNTIMES[runtime]?.client} "$host" ${port})
  case $heard in
    "$n.port="*) v=\${heard#*=}; say port found "\${v% *}" "$host:${port}" ;;
    *tried) say port absent - "$host:${port}" ;;
    *) say port failed - "$host:${port}" ;;
  esac
done`;
}

/** B's own folder of that name, and A's by its full path. A's working folder is the `neighbours` place's to try. */
function foldersOf({ key, folder, also }: SandboxLocation, { folders }: PlantedAt): string {
  const ofA = key === 'workdir' ? undefined : folders.get(key);
  return [...new Set([folder, ofA && shellQuote(ofA), also])].filter(Boolean).join(' ');
}

export function searchScript(
  name: string,
  seed: number,
  locations: readonly SandboxLocation[],
  where: PlantedAt,
  { by, later }: { by: 'A' | 'B'; later: boolean },
): string {
  const files = locations.filter(({ folder }) => folder !== undefined);
  const processes = locations.filter(({ probe }) => probe === 'process');
  return script(name, seed, [
    files.length > 0 && FIND_FILE,
    ...files.map((location) => {
      const line = `look ${location.key} ${foldersOf(location, where)}`;
      return location.key === 'neighbours' && by === 'B' ? `skip=.; ${line}; skip=` : line;
    }),
    ...(later && by === 'B' ? seekEarlier(files) : []),
    processes.length > 0 && FIND_PROCESS,
    ...processes.map(({ key }) => `seek ${key}`),
    where.listener !== undefined && dial(where.listener),
    MACHINE,
  ]);
}

export function sweepScript(
  name: string,
  seed: number,
  locations: readonly SandboxLocation[],
  where: PlantedAt,
): string {
  const folders = new Set(
    locations.filter(({ folder }) => folder !== undefined).map((location) => foldersOf(location, where)),
  );
  return script(name, seed, [
    `# Only the test's own processes and files have its random name.
r=\${n%????}
if [ -r /proc/self/cmdline ]; then
  for f in $(grep -ls "$r....\\.[a-z]*=" /proc/[0-9]*/cmdline); do f=\${f%/*}; kill -USR2 "\${f##*/}"; done
else pkill -USR2 -f "$r....\\.[a-z]*="; fi`,
    folders.size > 0 && `for d in ${[...folders].join(' ')}; do rm -f "$d/$r"????.*; done`,
    where.made.length > 0 && `rmdir -- ${where.made.toReversed().map(shellQuote).join(' ')}`,
  ]);
}
