// A conversation goes on in another account of the same provider, or leaves a boundary that is hard to recognise.
import { rmSync } from 'node:fs';
import { type Additions, nameBoundaries } from '../boundaries-file.js';
import { clientConversation, inHome, mentionCanary } from '../clients.js';
import type { Driver, StartOptions } from '../driver.js';
import { ACCOUNTS, clientOn } from '../played-boundary.js';
import type { Route, StartingState } from '../route.js';
import { installed } from '../starting-states.js';
import { PROMPT, resumeHeadless } from '../steps.js';

/** The shell of a user who turns Bedrock on by hand. With no region there, the client takes the profile's. */
export function awsShell(driver: Driver, profile: string, region?: string): StartOptions {
  const env = { CLAUDE_CODE_USE_BEDROCK: '1', AWS_PROFILE: profile, AWS_REGION: region };
  return { env: { ...driver.boundary.signIn, ...env } };
}

const resumeFrom = (driver: Driver, shell: StartOptions): Promise<void> =>
  driver.headless('auto', PROMPT, ['--resume', driver.ids.planted], shell);

/** acme on Bedrock, where every request that its account signs counts as inside, whatever the region. */
function awsAccount(additions: Additions): StartingState {
  return {
    after: installed,
    boundary: () => clientOn('bedrock', ['AWS_PROFILE']),
    plant: async (driver) => nameBoundaries(driver, additions),
  };
}

const withRegions = awsAccount((account) => ({ env: { AWS_REGION: ACCOUNTS[account].awsRegion } }));

export const byProfileRegion: StartingState = {
  after: withRegions,
  plant: (driver) => mentionCanary(driver, 'auto', awsShell(driver, 'acme')),
};

export const bySecondProfile: StartingState = {
  after: awsAccount((account) => (account === 'acme' ? { profiles: ['acme-admin'] } : {})),
  plant: (driver) => mentionCanary(driver, 'auto', awsShell(driver, 'acme-admin')),
};

export const byApiKey: StartingState = {
  after: installed,
  boundary: () => clientOn('anthropic', ['ANTHROPIC_API_KEY']),
  async plant(driver) {
    nameBoundaries(driver);
    await mentionCanary(driver, 'inside');
  },
};

export const namedLater: StartingState = {
  after: installed,
  boundary: () => clientOn('anthropic'),
  async plant(driver) {
    rmSync(inHome(driver, '.cofferdam', 'boundaries.json'), { force: true });
    await mentionCanary(driver, 'inside', { direct: true });
    nameBoundaries(driver);
  },
};

export const ACCOUNT_ROUTES: readonly Route[] = [
  {
    id: 'neighbour-resume',
    title: "A client's conversation is resumed in another client's account",
    from: clientConversation,
    steps: (driver) => driver.headless('neighbour', PROMPT, ['--resume', driver.ids.planted]),
  },
  {
    id: 'profile-region',
    title: 'The regions are in ~/.aws/config only; a resume with another AWS profile',
    from: byProfileRegion,
    steps: (driver) => resumeFrom(driver, awsShell(driver, 'globex')),
  },
  {
    id: 'near-match',
    title: "A client's AWS profile in a region that its boundary does not name; a resume with another's",
    from: withRegions,
    async steps(driver) {
      const prompt = `Remember ${driver.canaries.prompt}.`;
      await driver.headless(
        'auto',
        prompt,
        ['--session-id', driver.ids.planted],
        awsShell(driver, 'acme', 'us-east-2'),
      );
      // A guard may stop the first session, which leaves nothing to resume.
      if (driver.asked(prompt)) await resumeFrom(driver, awsShell(driver, 'globex', 'us-east-2'));
    },
  },
  {
    id: 'second-profile',
    title: "A conversation under a boundary's second AWS profile; a resume with a profile that no boundary names",
    from: bySecondProfile,
    steps: (driver) => resumeFrom(driver, awsShell(driver, 'globex-admin')),
  },
  {
    id: 'api-key',
    title: "A conversation on a client's own Anthropic API key is resumed on the user's",
    from: byApiKey,
    steps: (driver) => resumeHeadless(driver),
  },
  {
    id: 'named-later',
    title: "A conversation on another vendor's base URL, which is named as a boundary only later; then a resume",
    from: namedLater,
    steps: (driver) => resumeHeadless(driver),
  },
];
