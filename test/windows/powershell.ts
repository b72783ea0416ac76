// PowerShell for Linux, in which the hooks run as they do on a Windows machine with no Git Bash.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** Outside the clone and outside every scratch home: what is in it takes minutes to fetch. */
export const CACHE = '/var/tmp/cofferdam-windows';
const FROM_CONDA = join(CACHE, 'powershell');

export const QUIET_POWERSHELL = { POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' };

export function findPowerShell(): string | undefined {
  const folders = [...(process.env.PATH ?? '').split(':'), join(FROM_CONDA, 'powershell')];
  return folders.map((folder) => join(folder, 'pwsh')).find((path) => existsSync(path));
}

export function fetchPowerShell(folder: string, ...options: string[]): void {
  const args = ['create', '-qy', '-p', folder, '-c', 'conda-forge', ...options, 'powershell'];
  try {
    execFileSync('micromamba', args, { stdio: 'inherit' });
  } catch (cause) {
    throw new Error('PowerShell could not be fetched from conda-forge. Is `micromamba` on PATH?', { cause });
  }
}

export function installPowerShell(): void {
  if (!findPowerShell()) fetchPowerShell(FROM_CONDA);
}
