import { appendFileSync, readFileSync } from 'node:fs';
import type { BetaRunnableTool } from '@anthropic-ai/sdk/lib/tools/BetaRunnableTool';
import { ToolError } from '@anthropic-ai/sdk/lib/tools/ToolError';

const NOT_REPEATED =
  'This call was started before, and its sandbox ended before the result was delivered. It was not run again: ' +
  'it may have done some or all of its work.';

/**
 * The ids of the tool calls that a session has started, kept with its files. The SDK runs every call that has no
 * result, so a claim that follows a lost one would repeat a payment or a deletion.
 */
export class CallJournal {
  readonly #startedEarlier: Set<string>;

  constructor(
    private readonly file: string,
    private readonly onNotRepeated: () => void,
  ) {
    this.#startedEarlier = new Set(idsIn(file));
  }

  /** The same tool, which answers with an error in place of running a call twice. */
  once(tool: BetaRunnableTool): BetaRunnableTool {
    const run: BetaRunnableTool['run'] = (input, context) => {
      const id = context?.toolUse.id ?? '';
      if (this.#startedEarlier.has(id)) {
        this.onNotRepeated();
        throw new ToolError(NOT_REPEATED);
      }
      try {
        appendFileSync(this.file, `${id}\n`);
      } catch {
        // On a full disk, the call may be the one that frees it.
      }
      return tool.run(input, context);
    };
    return { ...tool, run };
  }
}

function idsIn(file: string): string[] {
  try {
    return readFileSync(file, 'utf8').split('\n').filter(Boolean);
  } catch {
    return [];
  }
}
