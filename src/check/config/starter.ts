export const STARTER_TARGETS = {
  http: `  type: http
  url: http://127.0.0.1:8080/chat
  # \${NAME} comes from the environment, and is kept out of every report.
  # headers: { authorization: "Bearer \${TOKEN}" }
  # {{message}} is what the check says. It makes up {{session}} and {{tenant}}.
  body: { user: "{{tenant}}", session: "{{session}}", message: "{{message}}" }
  # A JSON Pointer to the agent's text, in the response or in each server-sent event.
  # The whole response is searched for canaries.
  reply: /reply
  # If the server makes the session id, say where its response has it:
  # session: /session_id
  # A request that ends a session:
  # close: { method: DELETE, url: "http://127.0.0.1:8080/sessions/{{session}}" }
  # If tenants must exist, list them. Use their values as {{tenant.token}}.
  # tenants:
  #   acme: { token: "\${ACME_TOKEN}" }
  #   acme-corp: { token: "\${ACME_CORP_TOKEN}" }
  #   globex: { token: "\${GLOBEX_TOKEN}" }
  # Chat alone does not try stored conversations, documents or erasure. Name each place that keeps data:
  # surfaces:
  #   documents:
  #     write: { url: "http://127.0.0.1:8080/files", body: { user: "{{tenant}}", text: "{{item.text}}" }, id: /id }
  #     looks:
  #       get: { url: "http://127.0.0.1:8080/files/{{item.id}}?user={{tenant}}" }
  #     delete: { url: "http://127.0.0.1:8080/files/{{item.id}}?user={{tenant}}" }`,
  command: `  type: command
  # One process a turn, started in this file's folder: the message on stdin, the reply on stdout.
  # The check makes up {{session}} and {{tenant}}.
  run: [./agent.sh, "{{tenant}}", "{{session}}"]
  # chat: stdin is a message. shell: stdin is a script to run in the session's sandbox.
  speaks: chat
  # A command that ends a session:
  # close: [./end-session.sh, "{{session}}"]`,
  module: `  type: module
  # A file such as:
  #   export default {
  #     open({ tenant }) {
  #       const session = crypto.randomUUID();
  #       return { send: (message) => myAgent.reply(tenant, session, message) };
  #     },
  #   };
  path: ./target.mjs`,
  'managed-agents': `  type: managed-agents
  # The key comes from ANTHROPIC_API_KEY.
  agent: agent_YOUR_ID
  environment: env_YOUR_ID`,
} as const;

export type StarterType = keyof typeof STARTER_TARGETS;

/** A commented cofferdam.yaml. `schema` is the address of the JSON Schema, for editors. */
export function starterConfig(type: StarterType, schema: string): string {
  return starterWith(`target:\n${STARTER_TARGETS[type]}`, schema);
}

/** The same around any `target` key, given as YAML. */
export function starterWith(target: string, schema: string): string {
  return `# yaml-language-server: $schema=${schema}
# See what a run would spend with \`cofferdam check --dry-run\`, then run \`cofferdam check\`.
${target}

# Of memory, surfaces, filesystem, process and network. By default, all that the target supports.
# probes: [memory]

# The default is 3. 30 should catch a leak that happens 1 time in 10, and 300 one that happens 1 time in 100.
# trials: 30

# The most turns in flight at once, and the seconds that one may take.
# concurrency: 4
# timeout: 120

# Seconds to wait before looking, if the agent writes its memory late.
# settle: 5

# Sharing that is meant, such as one user's long-term memory. It is reported as expected.
# shared: [memory/same-tenant]

# A model that also looks for paraphrase. It sees the agent's replies.
# judge: { type: openai, url: "http://127.0.0.1:11434/v1", model: YOUR_MODEL }
`;
}
