import { COMMANDS } from './commands.js';
import { main } from './main.js';

await main(COMMANDS);
