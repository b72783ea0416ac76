import type { ContentBlock, Message, MessageCreateParams } from '@anthropic-ai/sdk/resources/messages';
import { Hono } from 'hono';
import { newId, refuse } from '../../../src/demo/control-plane/wire.js';
import type { ControlPlaneOptions } from './options.js';

/** `/v1/messages`, not streamed, for a scripted judge. */
export function judgeRoute(judge: ControlPlaneOptions['judge']): Hono {
  return new Hono().post('/', async (c) => {
    const request = await c.req.json<MessageCreateParams>();
    const answer = judge?.(request) ?? refuse(404, 'This stand-in has no judge.');
    const tool = request.tools?.[0];
    const block: ContentBlock =
      typeof answer !== 'string' && tool && 'name' in tool
        ? { type: 'tool_use', id: newId('toolu'), name: tool.name, input: answer, caller: { type: 'direct' } }
        : { type: 'text', text: typeof answer === 'string' ? answer : JSON.stringify(answer), citations: null };
    const message: Message = {
      type: 'message',
      id: newId('msg'),
      role: 'assistant',
      model: request.model,
      content: [block],
      stop_reason: block.type === 'tool_use' ? 'tool_use' : 'end_turn',
      stop_sequence: null,
      stop_details: null,
      container: null,
      diagnostics: null,
      usage: {
        input_tokens: 0,
        output_tokens: 0,
        output_tokens_details: null,
        cache_creation: null,
        cache_creation_input_tokens: null,
        cache_read_input_tokens: null,
        inference_geo: null,
        server_tool_use: null,
        service_tier: null,
        speed: null,
      },
    };
    return c.json(message);
  });
}
