// The AWS profiles, found and read as the client's AWS SDK does it. Only regions are kept, and never a key.
import { decodeText } from '../../base/text.js';
import { resolvePath } from '../policy/path.js';
import type { Env } from '../policy/provider.js';
import type { State } from './state.js';

export interface AwsProfile {
  region?: string;
  /** Where it logs in, from the profile or from its `sso-session`. */
  ssoRegion?: string;
}

type Section = Map<string, string>;

const KEPT = /^(region|sso_region|sso_session)\s*=\s*(\S.*)$/;
/** A key with no value opens a block of one service's own settings, such as `s3 =`. */
const OPENS_BLOCK = /^[^=]+=$/;

/** By heading, as in `default`, `profile acme` or `sso-session work`. */
function parseSections(text: string): Map<string, Section> {
  const sections = new Map<string, Section>();
  let section: Section | undefined;
  let inBlock = false;
  for (const raw of text.split(/\r?\n/)) {
    const line = raw.replace(/(^|\s)[;#].*/, '').trim();
    const heading = /^\[(.*)\]$/.exec(line)?.[1]?.replace(/\s(["'])(.+)\1$/, ' $2');
    if (heading !== undefined) {
      section = sections.get(heading) ?? new Map();
      sections.set(heading, section);
      inBlock = false;
    } else if (OPENS_BLOCK.test(line)) inBlock = true;
    else if (line !== '' && !(inBlock && /^\s/.test(raw))) {
      inBlock = false;
      const [, key, value] = KEPT.exec(line) ?? [];
      if (key && value) section?.set(key, value);
    }
  }
  return sections;
}

/** By name, from the config file and the credentials file. The SDK passes over one that it cannot read, and so does this. */
export async function readAwsProfiles({ files, home }: State, env: Env, cwd = '.'): Promise<Map<string, AwsProfile>> {
  const read = async (path: string): Promise<Map<string, Section>> => {
    const bytes = await files.read(resolvePath(path, cwd, home)).catch(() => undefined);
    return parseSections(bytes ? decodeText(bytes) : '');
  };
  const [config, credentials] = await Promise.all([
    read(env.AWS_CONFIG_FILE || '~/.aws/config'),
    read(env.AWS_SHARED_CREDENTIALS_FILE || '~/.aws/credentials'),
  ]);
  const configured = [...config].flatMap(([heading, section]): [string, Section][] => {
    const name = heading === 'default' ? heading : /^profile\s(.+)$/.exec(heading)?.[1];
    return name ? [[name, section]] : [];
  });
  const profiles = new Map<string, AwsProfile>();
  // For a region the SDK prefers the credentials file.
  for (const [name, section] of [...configured, ...credentials]) {
    const region = section.get('region');
    const login = config.get(`sso-session ${section.get('sso_session')}`) ?? section;
    const ssoRegion = login.get('sso_region');
    profiles.set(name, { ...profiles.get(name), ...(region && { region }), ...(ssoRegion && { ssoRegion }) });
  }
  return profiles;
}
