import zlib from 'node:zlib';

const LIMIT = { maxOutputLength: 256 * 1024 * 1024 };

/** Node has zstd from 22.15 on. */
const { zstdDecompressSync } = zlib as { zstdDecompressSync?: typeof zlib.gunzipSync };

const DECODERS: Record<string, ((bytes: Buffer, limit: typeof LIMIT) => Buffer) | undefined> = {
  identity: (bytes) => bytes,
  gzip: zlib.gunzipSync,
  'x-gzip': zlib.gunzipSync,
  deflate: (bytes, limit) => ((bytes[0] ?? 0) % 16 === 8 ? zlib.inflateSync : zlib.inflateRawSync)(bytes, limit),
  br: zlib.brotliDecompressSync,
  zstd: zstdDecompressSync,
};

/** Undoes a `Content-Encoding`. Returns nothing when the body cannot be read, which a search must not take for clean. */
export function inflate(body: Buffer, contentEncoding = ''): Buffer | undefined {
  const codings = contentEncoding.toLowerCase().match(/[^\s,]+/g) ?? [];
  try {
    return codings.reduceRight<Buffer | undefined>((bytes, name) => bytes && DECODERS[name]?.(bytes, LIMIT), body);
  } catch {
    return undefined;
  }
}
