import { readdirSync, readFileSync } from 'node:fs';
import type { Metafile } from 'esbuild';

const packageOf = (file: string): string[] => file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [];

function licenceOf(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  const files = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
  const texts = files.map((file) => readFileSync(`${folder}/${file}`, 'utf8'));
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}

/** The licence of every package that went into these bundles, which must travel with them. */
export function licencesOf(...bundles: Metafile[]): string {
  const folders = bundles.flatMap(({ inputs }) => Object.keys(inputs).flatMap(packageOf));
  return [...new Set(folders)].sort().map(licenceOf).join('\n\n');
}
