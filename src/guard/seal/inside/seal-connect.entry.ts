// ssh's ProxyCommand inside a seal: `seal-connect.js PROXY_URL HOST PORT`.
import { messageOf } from '../../../base/errors.js';
import { connectThrough } from '../network/proxy-client.js';

const [proxy = '', host = '', port = ''] = process.argv.slice(2);
try {
  const socket = await connectThrough(new URL(proxy), { host, port: Number(port) });
  socket.on('error', () => process.exit(1)).on('close', () => process.stdin.destroy());
  process.stdin.pipe(socket).pipe(process.stdout);
} catch (error) {
  console.error(`cofferdam: ${messageOf(error)}`);
  process.exitCode = 1;
}
