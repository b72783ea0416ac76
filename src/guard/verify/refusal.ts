// Tells a launcher that kept a conversation apart from one that merely failed. Both send nothing.
import { CROSSING_CODE } from '../launcher/run/refusal-code.js';

/** The client's own words, when the conversation lies in a config folder that it was not given. */
const NOT_FOUND = /^(?!cofferdam: ).*No conversations? found/m;

/** Whether this output of `cofferdam run` refuses a crossing. */
export function refusesCrossing(output: string): boolean {
  // A terminal may wrap the line inside the code.
  const hasCode = output.replace(/\s/g, '').includes(CROSSING_CODE);
  return hasCode || NOT_FOUND.test(output);
}

/** Whether the client says that the seal has turned background sessions off. They would run in a daemon outside it. */
export const refusesBackground = (output: string): boolean =>
  output.includes('disabled by CLAUDE_CODE_DISABLE_AGENT_VIEW');
