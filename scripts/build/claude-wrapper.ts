import { writeFileSync } from 'node:fs';

// The Agent SDK hands a path that ends in .js to Node after the client's path, and so would never start it.
writeFileSync('dist/claude-wrapper', "#!/usr/bin/env node\nimport './claude-wrapper.js';\n", { mode: 0o755 });
