// A seccomp filter for the kernel facilities that namespaces do not divide, so that sessions could meet in them:
// keyrings, which every child of one service inherits; vsock; and the kernel's log, which names the programs of any
// session that crash. io_uring can open a socket without `socket`.

interface Syscalls {
  auditArch: number;
  socket: number;
  syslog: number;
  /** add_key, request_key and keyctl. */
  keyrings: number[];
}

const SYSCALLS: Partial<Record<NodeJS.Architecture, Syscalls>> = {
  x64: { auditArch: 0xc000003e, socket: 41, syslog: 103, keyrings: [248, 249, 250] },
  arm64: { auditArch: 0xc00000b7, socket: 198, syslog: 116, keyrings: [217, 218, 219] },
};
const IO_URING_SETUP = 425;
const FIRST_X32_CALL = 0x40000000;
const AF_VSOCK = 40;

/** Offsets in `struct seccomp_data`, little-endian. */
const FIELD = { call: 0, arch: 4, firstArgument: 16 };
const OP = { load: 0x20, ifEqual: 0x15, ifAtLeast: 0x35, answer: 0x06 };
const ALLOW = 0x7fff0000;
const FAIL_WITH_ENOSYS = 0x00050026;

type Jump = 'next' | 'allow' | 'deny';
type Instruction = [op: number, value: number, ifTrue?: Jump, ifFalse?: Jump];

/** The filter as classic BPF, or nothing for a processor whose system calls are not listed here. */
export function seccompFilter(arch: NodeJS.Architecture): Buffer | undefined {
  const calls = SYSCALLS[arch];
  if (!calls) return undefined;
  const program: Instruction[] = [
    [OP.load, FIELD.arch],
    [OP.ifEqual, calls.auditArch, 'next', 'deny'],
    [OP.load, FIELD.call],
    [OP.ifAtLeast, FIRST_X32_CALL, 'deny'],
    ...[...calls.keyrings, calls.syslog, IO_URING_SETUP].map((call): Instruction => [OP.ifEqual, call, 'deny']),
    [OP.ifEqual, calls.socket, 'next', 'allow'],
    [OP.load, FIELD.firstArgument],
    [OP.ifEqual, AF_VSOCK, 'deny'],
    [OP.answer, ALLOW],
    [OP.answer, FAIL_WITH_ENOSYS],
  ];
  const bytes = Buffer.alloc(program.length * 8);
  program.forEach(([op, value, ifTrue = 'next', ifFalse = 'next'], at) => {
    const skip = { next: 0, allow: program.length - at - 3, deny: program.length - at - 2 };
    bytes.writeUInt16LE(op, at * 8);
    bytes.writeUInt8(skip[ifTrue], at * 8 + 2);
    bytes.writeUInt8(skip[ifFalse], at * 8 + 3);
    bytes.writeUInt32LE(value, at * 8 + 4);
  });
  return bytes;
}
