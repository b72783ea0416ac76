// Which system a run was about. Nothing here is observed, so the record says who stated it.
import * as z from 'zod';

const statement = z.union([z.string(), z.number()]).optional();

export const systemSchema = z
  .strictObject({ name: statement, environment: statement, commit: statement, operator: statement })
  .describe("What the report calls the system under test. What is left out is taken from CI's variables.");

type System = z.output<typeof systemSchema>;

/** A Managed Agent's subject already has an `environment`, which is an id. */
const FACTS: Record<keyof System, { shownAs: string; inCi: string[] }> = {
  name: { shownAs: 'system', inCi: ['GITHUB_REPOSITORY', 'CI_PROJECT_PATH', 'BUILD_REPOSITORY_NAME', 'JOB_NAME'] },
  environment: { shownAs: 'system environment', inCi: ['CI_ENVIRONMENT_NAME'] },
  commit: { shownAs: 'commit', inCi: ['GITHUB_SHA', 'CI_COMMIT_SHA', 'BUILD_SOURCEVERSION', 'GIT_COMMIT'] },
  operator: {
    shownAs: 'operator',
    inCi: ['GITHUB_TRIGGERING_ACTOR', 'GITHUB_ACTOR', 'GITLAB_USER_LOGIN', 'BUILD_REQUESTEDFOR'],
  },
};

export function describeSystem(
  system: System = {},
  env: NodeJS.ProcessEnv,
): { subject: Record<string, string>; notes: string[] } {
  const subject: Record<string, string> = {};
  const sources: string[] = [];
  for (const [key, { shownAs, inCi }] of Object.entries(FACTS)) {
    const stated = system[key as keyof System];
    const variable = inCi.find((name) => env[name]);
    const value = stated ?? (variable && env[variable]);
    if (value === undefined) continue;
    subject[shownAs] = String(value);
    sources.push(`${shownAs} (${stated === undefined ? variable : 'the config'})`);
  }
  return { subject, notes: sources.length > 0 ? [`Stated, and not observed: ${sources.join(', ')}.`] : [] };
}
