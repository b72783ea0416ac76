import { crc32 } from 'node:zlib';
import type { BetaSkillVersion } from '@anthropic-ai/sdk/resources/beta/skills/versions';
import { Hono } from 'hono';
import { now, refuse } from '../../../src/demo/control-plane/wire.js';

/** Little-endian fields, each as [bytes, value]. */
function fields(...values: [size: 2 | 4, value: number][]): Buffer {
  return Buffer.concat(
    values.map(([size, value]) => {
      const field = Buffer.alloc(size);
      field.writeUIntLE(value, 0, size);
      return field;
    }),
  );
}

/** A zip archive of stored, uncompressed files. */
function zip(files: [path: string, content: string][]): Buffer {
  let body = Buffer.alloc(0);
  let index = Buffer.alloc(0);
  for (const [path, content] of files) {
    const [name, data] = [Buffer.from(path), Buffer.from(content)];
    const header = fields(
      [2, 20],
      [4, 0],
      [4, 0],
      [4, crc32(data)],
      [4, data.length],
      [4, data.length],
      [4, name.length],
    );
    const place = fields([4, 0], [2, 0], [4, 0], [4, body.length]);
    index = Buffer.concat([index, fields([4, 0x02014b50], [2, 20]), header, place, name]);
    body = Buffer.concat([body, fields([4, 0x04034b50]), header, name, data]);
  }
  const end = fields(
    [4, 0x06054b50],
    [4, 0],
    [2, files.length],
    [2, files.length],
    [4, index.length],
    [4, body.length],
    [2, 0],
  );
  return Buffer.concat([body, index, end]);
}

/** A skill's id is its name here. */
export function skillRoutes(skills: Record<string, Record<string, string>> = {}): Hono {
  const filesOf = (name: string): [string, string][] => Object.entries(skills[name] ?? refuse(404, 'No such skill.'));
  return new Hono()
    .get('/:skill/versions/:version', (c) => {
      const { skill: name, version: id } = c.req.param();
      filesOf(name);
      return c.json({
        type: 'skill_version',
        id,
        skill_id: name,
        name,
        description: '',
        created_at: now(),
      } satisfies BetaSkillVersion);
    })
    .get('/:skill/versions/:version/content', (c) => {
      const name = c.req.param('skill');
      const archive = zip(filesOf(name).map(([path, content]) => [`${name}/${path}`, content]));
      return new Response(new Uint8Array(archive), { headers: { 'content-type': 'application/zip' } });
    });
}
