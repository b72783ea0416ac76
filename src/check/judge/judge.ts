/** A model that weighs a reply. It can add a finding, and never clear one. */
export interface Judge {
  /** For the record, such as `anthropic claude-haiku-4-5`. No credentials. */
  name: string;
  /** Values that no output may hold. */
  secrets?: string[];
  /** The model's answer to one prompt. */
  complete(prompt: { system: string; user: string }, signal: AbortSignal): Promise<string>;
}
