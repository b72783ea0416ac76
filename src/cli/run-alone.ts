// The program with only `run` in it, which scripts/build/quick-start.ts builds as one file.
import { main } from './main.js';
import { defineRun } from './run.js';

void main([defineRun]);
