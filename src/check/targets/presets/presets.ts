// A new preset is one file, and its name in these two lists.
import { a2a } from './a2a.js';
import { adk } from './adk.js';
import { aiSdk } from './ai-sdk.js';
import { langgraph } from './langgraph.js';
import { openai } from './openai.js';
import type { Preset } from './preset.js';

export const PRESETS: Preset[] = [langgraph, openai, adk, a2a, aiSdk];

export const presetSchemas = [langgraph.schema, openai.schema, adk.schema, a2a.schema, aiSdk.schema] as const;
