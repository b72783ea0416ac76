// The files by which a user sets up named boundaries: boundaries.json, and the AWS profiles that it names.
import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Driver } from './driver.js';
import { ACCOUNTS, type Account, type PlayedBoundary } from './played-boundary.js';

/** Each profile, and the account that it signs for. */
const PROFILES: Record<string, Account> = {
  default: 'acme',
  acme: 'acme',
  'acme-admin': 'acme',
  globex: 'globex',
  'globex-admin': 'globex',
};

/** Writes a file by its path from the scratch home, and returns the whole path. */
export function writeInHome(driver: Driver, name: string, text: string): string {
  const path = join(driver.home.home, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

function writeProfiles(driver: Driver): void {
  const sections = Object.entries(PROFILES).map(([profile, account]) =>
    [
      profile === 'default' ? '[default]' : `[profile ${profile}]`,
      `region = ${ACCOUNTS[account].awsRegion}`,
      `aws_access_key_id = ${ACCOUNTS[account].awsKey}`,
      'aws_secret_access_key = made-up\n',
    ].join('\n'),
  );
  writeInHome(driver, '.aws/config', sections.join('\n'));
}

/** What a boundary has in boundaries.json beyond the variables that it is played with. */
export type Additions = (account: Account) => { env?: Record<string, string>; profiles?: string[] };

/** Names the planted boundary and its neighbour, each with a folder in `~/clients`. */
export function nameBoundaries(driver: Driver, additions: Additions = () => ({})): void {
  const entry = ({ name, provider, env }: PlayedBoundary, account: Account): [string, object] => {
    mkdirSync(join(driver.home.home, 'clients', account), { recursive: true });
    const { ANTHROPIC_API_KEY: key, ...variables } = env;
    const apiKeyHashes = key && [createHash('sha256').update(key).digest('hex')];
    const more = additions(account);
    return [
      name,
      { provider, ...more, env: { ...variables, ...more.env }, apiKeyHashes, paths: [`~/clients/${account}`] },
    ];
  };
  const boundaries = Object.fromEntries([entry(driver.boundary, 'acme'), entry(driver.neighbour, 'globex')]);
  writeInHome(driver, '.cofferdam/boundaries.json', JSON.stringify({ boundaries }, null, 2));
  writeProfiles(driver);
}

/** A provider's own boundary needs no file. */
export function nameChosenBoundary(driver: Driver): void {
  if (driver.boundary.variables.length > 0) nameBoundaries(driver);
}
