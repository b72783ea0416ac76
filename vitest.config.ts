import { defineConfig } from 'vitest/config';

const SLOW = '{src,test}/**/*.slow.test.ts';
const limits = { testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      { test: { name: 'quick', include: ['{src,test}/**/*.test.ts'], exclude: [SLOW], ...limits } },
      { test: { name: 'slow', include: [SLOW], ...limits } },
    ],
  },
});
