import { defineConfig } from 'vitest/config';

const SLOW = '{src,test}/**/*.slow.test.ts';
const ROUTES = 'test/verify/*.routes.test.ts';
const WINE = 'test/windows/*.wine.test.ts';
const limits = { testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      { test: { name: 'quick', include: ['{src,test}/**/*.test.ts'], exclude: [SLOW, ROUTES, WINE], ...limits } },
      { test: { name: 'slow', include: [SLOW], ...limits } },
      { test: { name: 'routes', include: [ROUTES], ...limits } },
      { test: { name: 'wine', include: [WINE], testTimeout: 900_000, hookTimeout: 900_000 } },
    ],
  },
});
