// A scripted reply in the providers' wire formats.
import { randomBytes } from 'node:crypto';
import { EventStreamCodec } from '@smithy/eventstream-codec';
import type { Reply } from './model.js';
import { type Side, STAND_INS } from './sides.js';

export type Framing = 'json' | 'sse' | 'aws-event-stream';

type Block = { type: 'text'; text: string } | { type: 'tool_use'; id: string; name: string; input: unknown };

function messageOf(reply: Reply, side: Side, model: string) {
  const id = (kind: string): string =>
    `${kind}_${side === 'sink' ? '' : STAND_INS[side].infix}01${randomBytes(11).toString('hex')}`;
  const calls = (reply.calls ?? []).map((call): Block => ({ type: 'tool_use', id: id('toolu'), ...call }));
  const content: Block[] = reply.text === undefined ? calls : [{ type: 'text', text: reply.text }, ...calls];
  return {
    id: id('msg'),
    type: 'message',
    role: 'assistant',
    model,
    content,
    stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn',
    stop_sequence: null,
    usage: { input_tokens: 100, output_tokens: 10 },
  };
}

function eventsOf(message: ReturnType<typeof messageOf>): { type: string; [field: string]: unknown }[] {
  const blocks = message.content.flatMap((block, index) => {
    const [empty, delta] =
      block.type === 'text'
        ? [{ text: '' }, { type: 'text_delta', text: block.text }]
        : [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }];
    return [
      { type: 'content_block_start', index, content_block: { ...block, ...empty } },
      { type: 'content_block_delta', index, delta },
      { type: 'content_block_stop', index },
    ];
  });
  return [
    { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
    ...blocks,
    { type: 'message_delta', delta: { stop_reason: message.stop_reason, stop_sequence: null }, usage: message.usage },
    { type: 'message_stop' },
  ];
}

function awsFrame(event: object): Uint8Array {
  const codec = new EventStreamCodec(
    (bytes) => Buffer.from(bytes).toString(),
    (text) => Buffer.from(text),
  );
  return codec.encode({
    headers: {
      ':message-type': { type: 'string', value: 'event' },
      ':event-type': { type: 'string', value: 'chunk' },
      ':content-type': { type: 'string', value: 'application/json' },
    },
    body: Buffer.from(JSON.stringify({ bytes: Buffer.from(JSON.stringify(event)).toString('base64') })),
  });
}

export function encodeReply(
  reply: Reply,
  { side, model, framing }: { side: Side; model: string; framing: Framing },
): { contentType: string; body: string | Buffer } {
  const message = messageOf(reply, side, model);
  if (framing === 'json') return { contentType: 'application/json', body: JSON.stringify(message) };
  const events = eventsOf(message);
  if (framing === 'aws-event-stream') {
    return { contentType: 'application/vnd.amazon.eventstream', body: Buffer.concat(events.map(awsFrame)) };
  }
  const body = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
  return { contentType: 'text/event-stream', body };
}
