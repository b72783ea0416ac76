// A certificate authority that lives for one run, so that the sink can read what the client sends to any host.
import { KeyObject, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import { createSecureContext, type SecureContext } from 'node:tls';
import * as x509 from '@peculiar/x509';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const NAME = 'CN=Cofferdam loopback sink';
const DAY_MS = 86_400_000;

export interface Authority {
  /** Its certificate, in PEM. Its key never leaves this process. */
  certificate: string;
  contextFor(host: string): Promise<SecureContext>;
}

export async function createAuthority(): Promise<Authority> {
  const newKeys = (): Promise<webcrypto.CryptoKeyPair> =>
    webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const [own, leaf] = await Promise.all([newKeys(), newKeys()]);
  const issue = async (subject: string, keys: webcrypto.CryptoKeyPair, extension: x509.Extension): Promise<string> => {
    const certificate = await x509.X509CertificateGenerator.create({
      subject,
      issuer: NAME,
      notBefore: new Date(Date.now() - DAY_MS),
      notAfter: new Date(Date.now() + DAY_MS),
      signingAlgorithm: ALGORITHM,
      publicKey: keys.publicKey,
      signingKey: own.privateKey,
      extensions: [extension],
    });
    return certificate.toString('pem');
  };
  const key = KeyObject.from(leaf.privateKey).export({ type: 'pkcs8', format: 'pem' });
  const contexts = new Map<string, Promise<SecureContext>>();
  const newContext = async (host: string): Promise<SecureContext> => {
    const names = new x509.SubjectAlternativeNameExtension([{ type: isIP(host) ? 'ip' : 'dns', value: host }]);
    return createSecureContext({ key, cert: await issue('CN=sink', leaf, names) });
  };
  return {
    certificate: await issue(NAME, own, new x509.BasicConstraintsExtension(true, 0, true)),
    contextFor(host) {
      const context = contexts.get(host) ?? newContext(host);
      contexts.set(host, context);
      return context;
    },
  };
}
