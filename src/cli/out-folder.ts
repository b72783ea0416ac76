import { mkdirSync, mkdtempSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CofferdamError, codeOf, messageOf } from '../base/errors.js';
import type { RunRecord } from '../evidence/record.js';
import { renderJson } from '../report/json.js';

const FILES = { record: 'record.json', html: 'report.html', md: 'report.md', junit: 'junit.xml' } as const;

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
  const taken = Object.values(FILES).find((name) =>
    statSync(join(folder, name), { throwIfNoEntry: false })?.isDirectory(),
  );
  if (taken) throw refuse(`${taken} is a folder there`);
}

/** Writes the record and every report of it, and returns their names. None replaces an older one until all are whole. */
export async function writeOutFolder(folder: string, record: RunRecord): Promise<string[]> {
  const { FORMATS } = await import('../report/formats.js');
  const files = new Map<string, string>([[FILES.record, renderJson(record)]]);
  for (const [format, render] of Object.entries(FORMATS))
    files.set(FILES[format as keyof typeof FORMATS], render(record));
  const staging = mkdtempSync(join(folder, '.cofferdam-'));
  try {
    for (const [name, text] of files) writeFileSync(join(staging, name), text);
    for (const name of files.keys()) renameSync(join(staging, name), join(folder, name));
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  return [...files.keys()];
}
