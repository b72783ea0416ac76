/** In hex. It uses Web Crypto, the only hash that the client's in-process hooks have. */
export async function sha256(data: string | Uint8Array): Promise<string> {
  const bytes = typeof data === 'string' ? new TextEncoder().encode(data) : new Uint8Array(data);
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', bytes));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** 64 bits of it: enough to tell values apart without keeping them. */
export async function shortHash(data: string | Uint8Array): Promise<string> {
  return (await sha256(data)).slice(0, 16);
}
