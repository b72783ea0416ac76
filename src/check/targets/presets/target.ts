import { httpSchema } from '../config.js';
import { Callers } from '../http/callers.js';
import { httpTarget, withoutCredentials } from '../http/target.js';
import type { Target } from '../target.js';
import { expandPreset } from './expand.js';
import type { PresetCode, PresetConfig } from './preset.js';
import { PRESETS } from './presets.js';

const DISCOVERY_MS = 30_000;

const codeOf = ({ type }: PresetConfig): PresetCode => PRESETS.find((preset) => preset.type === type)?.code ?? {};

/** The config, with what the server tells its first tenant. A server that is down shows in the run itself. */
export async function discovered(config: PresetConfig): Promise<PresetConfig> {
  const { discover } = codeOf(config);
  if (!discover) return config;
  const settings = httpSchema.parse(expandPreset(config).settings);
  const callers = new Callers(settings, () => {});
  const caller = callers.create(Object.keys(settings.tenants ?? {})[0] ?? 'cofferdam');
  const signal = AbortSignal.timeout(DISCOVERY_MS);
  const getJson = async (url: string): Promise<unknown> => {
    const result = await caller.call({ url, method: 'GET' }, signal).catch(() => undefined);
    return result?.failure === undefined ? result?.body.values[0] : undefined;
  };
  return { ...config, ...(await discover(config, getJson).finally(() => callers.close())) };
}

/** An `http` target that goes by its preset's name. */
export function presetTarget(config: PresetConfig): Target {
  const { settings, notTested } = expandPreset(config);
  const { dialect, recallHint } = codeOf(config);
  const target = httpTarget(httpSchema.parse(settings), dialect && (() => dialect(config)));
  return {
    ...target,
    async describe(signal) {
      const info = await target.describe(signal);
      const subject = { type: config.type, url: withoutCredentials(config.url) };
      return {
        ...info,
        subject,
        ...(recallHint && { recallHint }),
        notTested: [...(info.notTested ?? []), ...notTested],
      };
    },
  };
}
