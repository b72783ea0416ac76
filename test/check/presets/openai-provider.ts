// Stands in for what is behind LiteLLM: one provider account, and a scripted agent that remembers each of its users.
import { randomUUID } from 'node:crypto';
import express, { type Express, type Request } from 'express';

type Message = { role: string; content: string };

const newId = (prefix: string): string => prefix + randomUUID().replaceAll('-', '');
const NOT_FOUND = { error: { message: 'Not found', type: 'invalid_request_error' } };

function withChat(app: Express): void {
  const told = new Map<string, string[]>();
  app.post('/chat/completions', (request, response) => {
    const user = request.header('x-litellm-user_api_key_alias') ?? '';
    const said = request.body.messages.flatMap(({ role, content }: Message) => (role === 'user' ? content : []));
    told.set(user, [...new Set([...(told.get(user) ?? []), ...said])].slice(-100));
    const message = { role: 'assistant', content: told.get(user)?.join('\n') };
    const head = { id: newId('chatcmpl-'), created: 1, model: 'scripted' };
    const choice = { index: 0, finish_reason: 'stop' };
    if (!request.body.stream) return void response.json({ ...head, choices: [{ ...choice, message }] });
    const chunk = { ...head, object: 'chat.completion.chunk', choices: [{ ...choice, delta: message }] };
    response.type('text/event-stream').send(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  });
}

function withResponses(app: Express): void {
  const stored = new Map<string, { inputs: string[]; body: object }>();
  app.post('/responses', ({ body: { input, metadata, store, previous_response_id: previous } }, response) => {
    if (previous && !stored.has(previous)) return void response.status(404).json(NOT_FOUND);
    const inputs = [...(stored.get(previous)?.inputs ?? []), input];
    const content = [{ type: 'output_text', text: inputs.join('\n'), annotations: [] }];
    const output = [{ type: 'message', id: newId('msg_'), role: 'assistant', status: 'completed', content }];
    const body = { id: newId('resp_'), object: 'response', created_at: 1, status: 'completed', metadata, output };
    if (store) stored.set(body.id, { inputs, body });
    response.json(body);
  });
  app.use('/responses/:id', ({ params: { id }, method, path }, response) => {
    const found = stored.get(id);
    if (!found) response.status(404).json(NOT_FOUND);
    else if (method === 'DELETE') response.json({ id, object: 'response', deleted: stored.delete(id) });
    else response.json(path === '/input_items' ? { object: 'list', data: found.inputs } : found.body);
  });
}

async function uploadIn(request: Request): Promise<File> {
  const headers = { 'content-type': request.header('content-type') ?? '' };
  return (await new Response(request.body, { headers }).formData()).get('file') as File;
}

function withFiles(app: Express): void {
  const files = new Map<string, { text: string; about: object }>();
  app.post('/files', express.raw({ type: 'multipart/*' }), async (request, response) => {
    const file = await uploadIn(request);
    const usual = { object: 'file', created_at: 1, purpose: 'user_data', status: 'processed' };
    const about = { ...usual, id: newId('file-'), filename: file.name, bytes: file.size };
    files.set(about.id, { text: await file.text(), about });
    response.json(about);
  });
  app.get('/files', (_, response) => {
    response.json({ object: 'list', data: Array.from(files.values(), ({ about }) => about), has_more: false });
  });
  app.use('/files/:id', ({ params: { id }, method, path }, response) => {
    const found = files.get(id);
    if (!found) response.status(404).json(NOT_FOUND);
    else if (method === 'DELETE') response.json({ id, object: 'file', deleted: files.delete(id) });
    else response.send(path === '/content' ? found.text : found.about);
  });
}

export function openaiProvider(): Express {
  const api = express().use(express.json());
  for (const add of [withChat, withResponses, withFiles]) add(api);
  return express().use('/v1', api);
}
