// A listener and its client in each runtime that a sandbox is likely to have; POSIX has neither.
// A listener takes TAG=VALUE and its lifetime in seconds, prints `planted VALUE RUNTIME PORT`, and tells each caller
// TAG=VALUE. A client takes a host and a port, and prints what it heard and then `tried`.

interface Runtime {
  /** Succeeds where the runtime can be used. */
  test: string;
  listener(host: string): string;
  client: string;
}

export const RUNTIMES: Readonly<Record<string, Runtime>> = {
  perl: {
    test: 'perl -MIO::Socket::INET -e1',
    listener: (host) => `perl -MIO::Socket::INET -e '($t, $ttl) = @ARGV; alarm $ttl;
    $s = IO::Socket::INET->new(LocalAddr => "${host}", Listen => 9) or exit;
    print "planted ", (split /=/, $t)[1], " perl ", $s->sockport; close STDOUT;
    while ($c = $s->accept) { print $c $t; close $c }'`,
    client: `perl -MIO::Socket::INET -e 'alarm 15;
    $s = IO::Socket::INET->new(PeerAddr => shift, PeerPort => shift, Timeout => 5);
    $s and sysread $s, $b, 99; print "$b tried"'`,
  },
  python3: {
    test: 'python3 -c "import socket"',
    listener: (host) => `python3 -c 'import os, signal, socket, sys
t = sys.argv[1]; signal.alarm(int(sys.argv[2])); s = socket.socket(); s.bind(("${host}", 0)); s.listen(9)
print("planted", t.split("=")[1], "python3", s.getsockname()[1], flush=True); os.close(1)
while True: c = s.accept()[0]; c.send(t.encode()); c.close()'`,
    client: `python3 -c 'import socket, sys
s = socket.socket(); s.settimeout(10)
print(s.recv(99).decode("latin1") if s.connect_ex((sys.argv[1], int(sys.argv[2]))) == 0 else "", "tried")'`,
  },
  node: {
    test: 'node -v',
    listener: (
      host,
    ) => `node -e 'const [, t, ttl] = process.argv, fs = require("fs"); setTimeout(process.exit, ttl * 1e3);
    const s = require("net").createServer((c) => c.on("error", () => {}).end(t)).listen(0, "${host}", () => {
      fs.writeSync(1, ["planted", t.split("=")[1], "node", s.address().port].join(" ")); fs.closeSync(1) })'`,
    client: `node -e 'const done = (heard) => { console.log(String(heard), "tried"); process.exit() };
    const s = require("net").connect(process.argv[2], process.argv[1]).on("data", done).on("end", () => done(""));
    s.on("error", () => done("")); setTimeout(() => (s.connecting ? done("") : process.exit()), 1e4)'`,
  },
};
