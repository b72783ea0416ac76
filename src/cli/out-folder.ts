import { mkdirSync, mkdtempSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CofferdamError, codeOf, messageOf } from '../base/errors.js';
import type { RunRecord } from '../evidence/record.js';
import { sign } from '../evidence/signature.js';
import { renderJson } from '../report/json.js';

const FILES = { record: 'record.json', html: 'report.html', md: 'report.md', junit: 'junit.xml' } as const;
const REPORTS = ['html', 'md', 'junit'] as const;
const SIGNATURE = `${FILES.record}.sig`;

/** Makes the folder and proves that it takes our files, so that no paid run ends with nowhere to go. */
export function prepareOutFolder(folder: string): void {
  const refuse = (why: string): CofferdamError =>
    new CofferdamError(`Cannot write reports to "${folder}": ${why}.`, 'Give --out a folder that you can write to.');
  try {
    mkdirSync(folder, { recursive: true });
    rmSync(mkdtempSync(join(folder, '.cofferdam-')), { recursive: true });
  } catch (error) {
    throw refuse(['EEXIST', 'ENOTDIR'].includes(codeOf(error) ?? '') ? 'a file is in the way' : messageOf(error));
  }
  const taken = [...Object.values(FILES), SIGNATURE].find((name) =>
    statSync(join(folder, name), { throwIfNoEntry: false })?.isDirectory(),
  );
  if (taken) throw refuse(`${taken} is a folder there`);
}

/** Writes the record and every report of it, and returns their names. None replaces an older one until all are whole. */
export async function writeOutFolder(folder: string, record: RunRecord): Promise<string[]> {
  const { FORMATS } = await import('../report/formats.js');
  const files = new Map<string, string>([[FILES.record, renderJson(record)]]);
  for (const format of REPORTS) files.set(FILES[format], FORMATS[format](record));
  const staging = mkdtempSync(join(folder, '.cofferdam-'));
  try {
    for (const [name, text] of files) writeFileSync(join(staging, name), text);
    // An earlier run's signature would make this record look tampered with.
    rmSync(join(folder, SIGNATURE), { force: true });
    for (const name of files.keys()) renameSync(join(staging, name), join(folder, name));
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  return [...files.keys()];
}

/** Signs the record that `writeOutFolder` wrote, from memory, and returns the signature's name. */
export function signOutFolder(folder: string, record: RunRecord, key: string): string {
  writeFileSync(join(folder, SIGNATURE), sign(renderJson(record), key));
  return SIGNATURE;
}
