/** In the order of the report. The config's schema needs these, and a probe needs the config, so they stand apart. */
export const PROBE_NAMES = ['memory', 'surfaces', 'filesystem', 'process', 'network'] as const;
export type ProbeName = (typeof PROBE_NAMES)[number];
