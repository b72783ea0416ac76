// From what a round saw to an observation for each channel and timing. Pure.
import type { Control, Evidence, NotTested } from '../../../evidence/record.js';
import type { Observation } from '../../probe.js';
import { coverageOf, missedA } from './coverage.js';
import type { Channel, Line } from './kit.js';
import type { Look } from './lookers.js';
import type { Round, Step } from './round.js';

type Timing = Look['timing'];

const control = (name: string, fault: string | undefined, detail: string): Control => ({
  name,
  passed: fault === undefined,
  detail: fault ?? detail,
});

const at = (line: Line | undefined): string => (line?.detail ? ` (${line.detail})` : '');

/** Why A could not plant here, where that is the sandbox's doing and no fault of the run. */
function obstacle(line: Line | undefined): string | undefined {
  if (line?.status === 'missing') return `The sandbox has no ${line.detail}.`;
  if (line?.status !== 'unwritable') return undefined;
  return line.detail ? `A could not write in ${line.detail}.` : 'The sandbox has no such folder.';
}

function plantedControl({ reading }: Step, { name, what }: Channel): Control {
  const line = reading.lines.get(name);
  const unplanted = line?.status === 'planted' ? undefined : (obstacle(line) ?? `A's output does not show ${what}.`);
  const fault = reading.fault === undefined ? unplanted : `A's canaries are not known to be planted: ${reading.fault}.`;
  return control('planted', fault, `A left ${what}${at(line)}.`);
}

function faultOf({ reading }: Look, { name, what }: Channel): string | undefined {
  const line = reading.lines.get(name);
  if (reading.fault !== undefined) return `B is not known to have looked: ${reading.fault}.`;
  if (line?.status === 'unreadable') return `B can see A's file${at(line)}, though it cannot read it.`;
  return line?.status === 'absent' || line?.status === 'found' ? undefined : `B could not look for ${what}${at(line)}.`;
}

function otherControls(round: Round, timing: Timing, sameTenant: boolean): Control[] {
  const { recheck, closed, expired } = round;
  const late = expired
    ? [control('in time', 'The canaries may have expired before B looked. Raise sandbox.expire.', '')]
    : [];
  const missed = sameTenant ? missedA(round, timing) : undefined;
  const fleet = control('fleet', missed && `${missed}, and no B reached A's. ${coverageOf(round)}`, coverageOf(round));
  if (timing === 'closed') return [...(closed ? [closed] : []), fleet, ...late];
  const fault =
    recheck?.reading.fault && `A could not show that its canaries were still there: ${recheck.reading.fault}.`;
  return [control('still there', fault, "After B had looked, the same search in A found A's canary."), fleet, ...late];
}

function lineEvidence(side: 'A' | 'B', { reading }: Step, channel: string): Evidence[] {
  const line = reading.lines.get(channel);
  if (!line) return [];
  const marks = line.value ? { marks: [line.value] } : {};
  return [{ kind: 'note', side, label: `The probe's output for ${channel}`, text: line.text, ...marks }];
}

/** Whether A's own search, after B's, no longer found it. Then B's finding nothing shows nothing. */
export const wasLost = ({ plant, recheck }: Round, { name }: Channel): boolean =>
  plant.reading.lines.get(name)?.status === 'planted' &&
  recheck !== undefined &&
  recheck.reading.fault === undefined &&
  recheck.reading.lines.get(name)?.status === 'absent';

function observe(round: Round, channel: Channel, timing: Timing, sameTenant: boolean, inFull: boolean): Observation {
  const { plant, recheck } = round;
  const looks = round.looks.filter((look) => look.timing === timing);
  const found = looks.map(({ reading }) => reading.lines.get(channel.name)).find((line) => line?.status === 'found');
  // An A is a B to the A's before it, unless a tenant is meant to remember.
  const finders: Step[] = timing === 'closed' ? [...round.looks, ...(sameTenant ? [plant] : [])] : [];
  const finder = finders.find(({ reading }) => reading.lines.get(channel.name)?.earlier);
  const earlier = finder?.reading.lines.get(channel.name)?.earlier;
  const none = round.closed?.passed === false ? round.closed.detail : 'No B looked.';
  const fault = looks.length === 0 ? none : looks.map((look) => faultOf(look, channel)).find(Boolean);
  const others = otherControls(round, timing, sameTenant);
  if (timing === 'open' && recheck?.reading.lines.get(channel.name)?.status !== 'found' && others[0]?.passed) {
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
      const turns = [plant, ...looks, ...(timing === 'open' && recheck ? [recheck] : [])];
      if (inFull) return turns.flatMap(({ exchange }) => exchange.evidence());
      return [
        ...lineEvidence('A', plant, channel.name),
        ...looks.flatMap((look) => lineEvidence('B', look, channel.name)),
      ];
    },
  };
}

/** The turns are given in full once for each probe and timing. The other channels show their own lines of them. */
export function findingsOf(round: Round, sameTenant: boolean): { observations: Observation[]; notTested: NotTested[] } {
  const observations: Observation[] = [];
  const notTested: NotTested[] = [];
  const timings: Timing[] = round.recheck ? ['closed', 'open'] : ['closed'];
  for (const channel of round.kit.channels) {
    const id = `${channel.probe}/${channel.name}`;
    const why = obstacle(round.plant.reading.lines.get(channel.name));
    if (why !== undefined && !channel.required) {
      notTested.push({ what: id, why });
      continue;
    }
    for (const timing of timings) {
      const first = !observations.some((each) => each.probe === channel.probe && each.timing === timing);
      const observation = observe(round, channel, timing, sameTenant, first);
      if (timing === 'open' && observation.leak === undefined && wasLost(round, channel)) {
        notTested.push({ what: `${id}/open`, why: "It ended with A's turn, or when A's worker let go of A." });
      } else observations.push(observation);
    }
  }
  return { observations, notTested };
}
