import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Scratch } from '../support/scratch.js';

export const FIXTURES = join(import.meta.dirname, 'fixtures');

/** A JSON fixture, with each `{{NAME}}` of `values` filled in. */
export function fixture(name: string, values: Record<string, string> = {}) {
  const text = readFileSync(join(FIXTURES, name), 'utf8');
  return JSON.parse(text.replace(/\{\{([A-Z]+)\}\}/g, (whole, key) => values[key] ?? whole));
}

export const RELEASED = fixture('interface.json');

/** The client's name for the folder that holds a working folder's transcripts. */
export const projectName = ({ cwd }: Scratch) => cwd.replace(/[^a-zA-Z0-9]/g, '-');

/** Writes a frozen tree of files into the scratch home, and gives their paths. */
export function unpack(scratch: Scratch, name: string, values: Record<string, string> = {}): string[] {
  const inHome = (path: string) => join(scratch.home, path.replace(/^home\//, ''));
  const hashOf = (_: string, path: string) => createHash('sha256').update(inHome(path)).digest('hex');
  const tree: Record<string, { text?: string; rows?: object[]; link?: string }> = fixture(name, {
    ROOT: scratch.root,
    PROJECT: projectName(scratch),
    ...values,
  });
  return Object.entries(tree).map(([relative, { text, rows = [], link }]) => {
    const path = inHome(relative.replace(/\{\{SHA256 (.+?)\}\}/, hashOf));
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    if (link) symlinkSync(link, path);
    else writeFileSync(path, text ?? rows.map((row) => `${JSON.stringify(row)}\n`).join(''), { mode: 0o600 });
    return path;
  });
}
