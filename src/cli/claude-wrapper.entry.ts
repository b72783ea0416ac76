// The program for an IDE's `claudeProcessWrapper` setting. It is `cofferdam run --auto` on the IDE's own client.
import { main } from './main.js';
import { runArguments } from './wrapper-arguments.js';

process.argv = [...process.argv.slice(0, 2), ...runArguments(process.argv.slice(2))];
await main();
