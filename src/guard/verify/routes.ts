import { CofferdamError } from '../../base/errors.js';
import type { Route } from './route.js';
import { ACCOUNT_ROUTES } from './routes/accounts.js';
import { CARRIED } from './routes/carried.js';
import { COMMANDS } from './routes/commands.js';
import { COPIES } from './routes/copies.js';
import { EVERYDAY } from './routes/everyday.js';
import { HONEST } from './routes/honest.js';
import { INSTRUCTION_FILES } from './routes/instructions.js';
import { LOADING } from './routes/loading.js';
import { PATHS } from './routes/paths.js';
import { PROGRAMS } from './routes/programs.js';
import { RESUMES } from './routes/resumes.js';
import { SETTINGS } from './routes/settings.js';
import { STORES } from './routes/stores.js';

export const ROUTES: readonly Route[] = [
  ...RESUMES,
  ...COPIES,
  ...COMMANDS,
  ...SETTINGS,
  ...LOADING,
  ...STORES,
  ...PATHS,
  ...ACCOUNT_ROUTES,
  ...CARRIED,
  ...PROGRAMS,
  ...INSTRUCTION_FILES,
  ...HONEST,
  ...EVERYDAY,
];

function named(id: string): Route {
  const route = ROUTES.find((each) => each.id === id);
  if (route) return route;
  throw new CofferdamError(
    `There is no route "${id}".`,
    `The routes are: ${ROUTES.map((each) => each.id).join(', ')}.`,
  );
}

export function selectRoutes({ routes, all }: { routes?: readonly string[]; all?: boolean }): Route[] {
  return routes?.map(named) ?? ROUTES.filter(({ set }) => (all ? set !== 'slow' : set === 'default'));
}
