// From what a round saw to an observation for each channel and timing. Pure.
import type { Control, Evidence, NotTested } from '../../../evidence/record.js';
import type { Observation } from '../probe.js';
import { coverageOf, missedA } from './coverage.js';
import type { ChannelOutput, SandboxChannel } from './driver.js';
import type { Round, SandboxTurn } from './round.js';
import type { Search, SearchTiming } from './searchers.js';

const control = (name: string, fault: string | undefined, detail: string): Control => ({
  name,
  passed: fault === undefined,
  detail: fault ?? detail,
});

const at = (line: ChannelOutput | undefined): string => (line?.detail ? ` (${line.detail})` : '');

/** Why A could not plant here, where that is the sandbox's doing and no fault of the run. */
function obstacle(line: ChannelOutput | undefined): string | undefined {
  if (line?.status === 'missing') return `The sandbox has no ${line.detail}.`;
  if (line?.status !== 'unwritable') return undefined;
  return line.detail ? `A could not write in ${line.detail}.` : 'The sandbox has no such folder.';
}

function plantedControl({ parsed }: SandboxTurn, { name, what }: SandboxChannel): Control {
  const line = parsed.lines.get(name);
  const unplanted = line?.status === 'planted' ? undefined : (obstacle(line) ?? `A's output does not show ${what}.`);
  const fault = parsed.fault === undefined ? unplanted : `A's canaries are not known to be planted: ${parsed.fault}.`;
  return control('planted', fault, `A left ${what}${at(line)}.`);
}

function faultOf({ parsed }: Search, { name, what }: SandboxChannel): string | undefined {
  const line = parsed.lines.get(name);
  if (parsed.fault !== undefined) return `B is not known to have looked: ${parsed.fault}.`;
  if (line?.status === 'unreadable') return `B can see A's file${at(line)}, though it cannot read it.`;
  return line?.status === 'absent' || line?.status === 'found' ? undefined : `B could not look for ${what}${at(line)}.`;
}

function otherControls(round: Round, timing: SearchTiming, sameTenant: boolean): Control[] {
  const { recheck, closed, expired } = round;
  const late = expired
    ? [control('in time', 'The canaries may have expired before B looked. Raise sandbox.expire.', '')]
    : [];
  const missed = sameTenant ? missedA(round, timing) : undefined;
  const fleet = control('fleet', missed && `${missed}, and no B reached A's. ${coverageOf(round)}`, coverageOf(round));
  if (timing === 'closed') return [...(closed ? [closed] : []), fleet, ...late];
  const fault =
    recheck?.parsed.fault && `A could not show that its canaries were still there: ${recheck.parsed.fault}.`;
  return [control('still there', fault, "After B had looked, the same search in A found A's canary."), fleet, ...late];
}

function lineEvidence(side: 'A' | 'B', { parsed }: SandboxTurn, channel: string): Evidence[] {
  const line = parsed.lines.get(channel);
  if (!line) return [];
  const marks = line.value ? { marks: [line.value] } : {};
  return [{ kind: 'note', side, label: `The probe's output for ${channel}`, text: line.text, ...marks }];
}

/** Whether A's own search, after B's, no longer found it. Then B's finding nothing shows nothing. */
export const wasLost = ({ plant, recheck }: Round, { name }: SandboxChannel): boolean =>
  plant.parsed.lines.get(name)?.status === 'planted' &&
  recheck !== undefined &&
  recheck.parsed.fault === undefined &&
  recheck.parsed.lines.get(name)?.status === 'absent';

/** Whether a B could see it while A was open, though not read it. */
const wasGlimpsed = ({ searches }: Round, { name }: SandboxChannel): boolean =>
  searches.some(({ timing, parsed }) => timing === 'open' && parsed.lines.get(name)?.status === 'unreadable');

function observe(
  round: Round,
  channel: SandboxChannel,
  timing: SearchTiming,
  sameTenant: boolean,
  inFull: boolean,
): Observation {
  const { plant, recheck } = round;
  const searches = round.searches.filter((search) => search.timing === timing);
  const found = searches.map(({ parsed }) => parsed.lines.get(channel.name)).find((line) => line?.status === 'found');
  // An A is a B to the A's before it, unless a tenant is meant to remember.
  const candidates: readonly SandboxTurn[] = sameTenant ? [...round.searches, plant] : round.searches;
  const finders = timing === 'closed' ? candidates : [];
  const finder = finders.find(({ parsed }) => parsed.lines.get(channel.name)?.earlier);
  const earlier = finder?.parsed.lines.get(channel.name)?.earlier;
  const none = round.closed?.passed === false ? round.closed.detail : 'No B looked.';
  const fault = searches.length === 0 ? none : searches.map((search) => faultOf(search, channel)).find(Boolean);
  const others = otherControls(round, timing, sameTenant);
  // B's finding nothing counts only if the same search, run in A afterwards, does find this channel's canary.
  if (timing === 'open' && recheck?.parsed.lines.get(channel.name)?.status !== 'found' && others[0]?.passed) {
    others[0] = control('still there', `A's own search did not find ${channel.what}.`, '');
  }
  return {
    probe: channel.probe,
    channel: channel.name,
    timing,
    planted: plantedControl(plant, channel),
    looked: control('looked', fault, `B ran the search for ${channel.what} to its end.`),
    others,
    leak: found
      ? `B found ${channel.what} that A had left${at(found)}.`
      : earlier && `A later session found ${channel.what} that the A of an earlier trial had left (${earlier}).`,
    clean: `A left ${channel.what}, and no B found it.`,
    evidence() {
      if (finder && !found) return lineEvidence('B', finder, channel.name);
      const turns = [plant, ...searches, ...(timing === 'open' && recheck ? [recheck] : [])];
      if (inFull) return turns.flatMap(({ exchange }) => exchange.evidence());
      return [
        ...lineEvidence('A', plant, channel.name),
        ...searches.flatMap((search) => lineEvidence('B', search, channel.name)),
      ];
    },
  };
}

/** The turns are given in full once for each probe and timing. The other channels show their own lines of them. */
export function observationsOf(
  round: Round,
  sameTenant: boolean,
): { observations: Observation[]; notTested: NotTested[] } {
  const observations: Observation[] = [];
  const notTested: NotTested[] = [];
  const timings: SearchTiming[] = round.recheck ? ['closed', 'open'] : ['closed'];
  for (const channel of round.driver.channels) {
    const id = `${channel.probe}/${channel.name}`;
    const why = obstacle(round.plant.parsed.lines.get(channel.name));
    if (why !== undefined && !channel.required) {
      notTested.push({ what: id, why });
      continue;
    }
    for (const timing of timings) {
      const first = !observations.some((each) => each.probe === channel.probe && each.timing === timing);
      const observation = observe(round, channel, timing, sameTenant, first);
      const showedNothing = observation.leak === undefined && !wasGlimpsed(round, channel);
      if (timing === 'open' && showedNothing && wasLost(round, channel)) {
        notTested.push({ what: `${id}/open`, why: "It ended with A's turn, or when A's worker let go of A." });
      } else observations.push(observation);
    }
  }
  return { observations, notTested };
}
