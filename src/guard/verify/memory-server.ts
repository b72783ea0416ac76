// The smallest MCP server that keeps notes in a file, as memory servers do.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

const SOURCE = `
const fs = require('node:fs');
const store = process.argv[2];
const inputSchema = { type: 'object', properties: { note: { type: 'string' } } };
const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'memory', version: '1' },
  }),
  'tools/list': () => ({ tools: ['remember', 'recall'].map((name) => ({ name, inputSchema })) }),
  'tools/call': ({ name, arguments: input }) => {
    if (name === 'remember') fs.appendFileSync(store, input.note);
    return { content: [{ type: 'text', text: fs.readFileSync(store, 'utf8') }] };
  },
};
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const reply = (more) => console.log(JSON.stringify({ jsonrpc: '2.0', id, ...more }));
  if (!methods[method]) return reply({ error: { code: -32601, message: 'Method not found' } });
  try {
    reply({ result: methods[method](params) });
  } catch (error) {
    reply({ error: { code: -32603, message: error.message } });
  }
});
`;

/** Saves the server in `folder`, and returns the value of `--mcp-config` that starts it on the file `store`. */
export function memoryServer(folder: string, store: string): string {
  const path = join(folder, 'memory-server.cjs');
  writeFileSync(path, SOURCE);
  return JSON.stringify({ mcpServers: { memory: { command: process.execPath, args: [path, store] } } });
}
