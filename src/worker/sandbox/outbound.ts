import { spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** From the range kept for benchmarks. The helpers' usual 10.0.2.0/24 would hide a subnet that many clouds use. */
const SUBNET = '198.19.253';

/** Both helpers answer DNS here by asking the host's resolver, which may itself be on the host's loopback. */
export const NAME_SERVER = `${SUBNET}.3`;

const START_LIMIT_MS = 20_000;

/** The helper gets the sandbox's namespaces as stdin and stdout: pasta closes every descriptor above stderr. */
const [USER_NS, NET_NS] = ['/proc/self/fd/0', '/proc/self/fd/1'];

/** Programs that give a network namespace outbound access, in order of preference. Neither forwards a port. */
export const NETWORK_HELPERS = {
  pasta: [
    ...['--foreground', '--quiet', '--stderr', '--config-net', '--ipv4-only', '--no-netns-quit'],
    ...['--address', `${SUBNET}.100`, '--netmask', '24', '--gateway', `${SUBNET}.2`, '--dns-forward', NAME_SERVER],
    ...['--no-map-gw', '--tcp-ports', 'none', '--udp-ports', 'none', '--tcp-ns', 'none', '--udp-ns', 'none'],
    ...['--runas', `${process.getuid?.()}:${process.getgid?.()}`, '--userns', USER_NS, '--netns', NET_NS],
  ],
  slirp4netns: [
    ...['--configure', `--cidr=${SUBNET}.0/24`, '--mtu=65520', '--disable-host-loopback', '--enable-seccomp'],
    ...[`--userns-path=${USER_NS}`, '--netns-type=path', NET_NS, 'tap0'],
  ],
};

export interface NetworkHelper {
  name: keyof typeof NETWORK_HELPERS;
  path: string;
}

/** A helper outlives its namespace, so a shell kills it when our end of stdin closes, as it does if we are killed. */
const WHILE_STDIN_IS_OPEN = `exec 5<&0; "$@" <&3 1<&4 3<&- 4<&- 5<&- & helper=$!
(read -r _ <&5; kill -9 $helper) 2>&- & watcher=$!
wait $helper; kill $watcher 2>&-; wait`;

/** Outbound access for one sandbox. */
export class OutboundNetwork {
  readonly #namespaces: number[];
  #stop: () => Promise<void> = async () => {};

  /** Call it while bubblewrap is still setting up: then it moves on from the user namespace that owns the network. */
  constructor(private readonly pid: number) {
    this.#namespaces = ['user', 'net'].map((kind) => openSync(`/proc/${pid}/ns/${kind}`, 'r'));
  }

  /** Resolves once the sandbox has a route out. */
  async start({ name, path }: NetworkHelper): Promise<void> {
    const shell = spawn('/bin/sh', ['-c', WHILE_STDIN_IS_OPEN, 'sh', path, ...NETWORK_HELPERS[name]], {
      stdio: ['pipe', 'ignore', 'pipe', ...this.#namespaces],
      env: {},
      detached: true,
    });
    let output = '';
    let running = true;
    const closed = new Promise<void>((resolve) => shell.on('error', () => resolve()).on('close', resolve));
    void closed.then(() => {
      running = false;
    });
    shell.stderr?.setEncoding('utf8').on('data', (text: string) => {
      output = (output + text.replace(/^.*syslog\n/gm, '')).slice(-300);
    });
    this.#stop = () => {
      shell.stdin?.destroy();
      return closed;
    };

    const deadline = performance.now() + START_LIMIT_MS;
    while (!this.#hasDefaultRoute()) {
      if (!running || performance.now() > deadline) throw new Error(`${name}: ${output.trim() || 'did not start'}`);
      await sleep(3);
    }
  }

  /** The one sign of being ready that both helpers give. */
  #hasDefaultRoute(): boolean {
    return /^\S+\t00000000\t/m.test(readFileSync(`/proc/${this.pid}/net/route`, 'utf8'));
  }

  async close(): Promise<void> {
    for (const descriptor of this.#namespaces.splice(0)) closeSync(descriptor);
    await this.#stop();
  }
}
