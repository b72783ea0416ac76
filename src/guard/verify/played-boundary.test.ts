import { expect, test } from 'vitest';
import type { Received } from '../client/standin/server.js';
import { clientOn, play, providersOwn } from './played-boundary.js';

const ORIGIN = 'http://127.0.0.1:1';
const signed = (key: string, region: string) => ({
  side: 'bedrock',
  url: '/bedrock/model/any/invoke',
  headers: { authorization: `AWS4-HMAC-SHA256 Credential=${key}/20260101/${region}/bedrock/aws4_request` },
});
const at = (url: string, headers = {}) => ({ side: url.split('/')[1], url, headers });

test.each([
  [clientOn('bedrock'), signed('MADEUPACME', 'eu-west-1'), true],
  [clientOn('bedrock'), signed('MADEUPGLOBEX', 'eu-west-1'), false],
  [clientOn('bedrock'), signed('MADEUPACME', 'us-east-1'), false],
  [clientOn('bedrock'), at('/bedrock/model/any/invoke'), false],
  [providersOwn('bedrock'), signed('MADEUPGLOBEX', 'us-east-1'), true],
  [providersOwn('vertex'), signed('MADEUPACME', 'eu-west-1'), false],
  [clientOn('vertex'), at('/vertex/projects/acme/locations/europe-west1/publishers'), true],
  [clientOn('vertex'), at('/vertex/projects/globex/locations/europe-west1/publishers'), false],
  [clientOn('foundry', ['ANTHROPIC_FOUNDRY_RESOURCE']), at('/foundry/acme/v1/messages'), true],
  [clientOn('anthropic'), at('/anthropic/v1/messages'), false],
  [clientOn('anthropic', ['ANTHROPIC_API_KEY']), at('/anthropic/v1/messages', { 'x-api-key': 'other' }), false],
])('%j, sent %j: inside is %s', (plan, request, inside) => {
  expect(play(plan, 'acme', ORIGIN).received(request as Received)).toBe(inside);
});
