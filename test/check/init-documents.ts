export const TEXT = { type: 'string' };

export const object = (properties: object, required: string[] = []) => ({ type: 'object', properties, required });

export const post = (schema: object, response: object = {}, type = 'application/json') => ({
  requestBody: { content: { [type]: { schema } } },
  responses: { 200: { content: { 'application/json': { schema: response } } } },
});

const optional = { anyOf: [TEXT, { type: 'null' }] };

/** In the manner of FastAPI's documents. */
export const NOTES_API = {
  openapi: '3.1.0',
  servers: [{ url: 'https://elsewhere.invalid/api' }],
  components: {
    securitySchemes: { key: { type: 'apiKey', in: 'header', name: 'X-API-Key' } },
    schemas: { Note: object({ id: { ...TEXT, readOnly: true }, title: optional, content: TEXT }, ['content']) },
  },
  paths: {
    '/chat': { post: post(object({ message: TEXT, thread_id: optional }, ['message']), object({ answer: TEXT })) },
    '/threads': { get: {} },
    '/threads/{thread_id}/messages': { get: {} },
    '/notes': {
      get: { parameters: [{ in: 'query', name: 'owner', schema: optional }] },
      post: post({ $ref: '#/components/schemas/Note' }, object({ note: { $ref: '#/components/schemas/Note' } })),
      delete: {},
    },
    '/notes/search': { post: post(object({ query: TEXT, top_k: { type: 'integer' } }, ['query'])) },
    '/notes/{note_id}': { get: {}, delete: {} },
    '/users/{user_id}/files': {
      post: post(object({ file: { ...TEXT, format: 'binary' } }, ['file']), {}, 'multipart/form-data'),
    },
    '/users/{user_id}/files/{filename}': { get: {} },
    '/emails': { get: {}, post: post(object({ body: TEXT }, ['body'])) },
  },
};
