// Reads one transcript, with our marks on it and its subagents' replies, into the steps that it took.
import { setImmediate as breathe } from 'node:timers/promises';
import { evidenceIn } from '../boundary/row.js';
import { type Batch, MAX_LINE_BYTES } from '../transcript/parser.js';
import type { TranscriptReader } from '../transcript/read.js';
import type { Beside } from './beside.js';
import { type Found, faultOf } from './find.js';
import { type Step, Trail } from './trail.js';

/** How much is read between two looks at the progress bar and at Ctrl-C. */
const BATCHES_A_BREATH = 64;

export interface Scanned {
  found: Found;
  steps: Step[];
  /** Why part of it could not be read or understood. */
  doubt: string | undefined;
  /** The plugin that came before ours marked it, and did not say when. */
  olderMark: boolean;
}

export interface ScanContext {
  beside: ReadonlyMap<Found, Beside>;
  reader: TranscriptReader;
  /** The rows that transcripts start from. */
  branches: ReadonlySet<string>;
  signal: AbortSignal;
  onRead(offset: number): void;
}

/** A cut record is harmless when what is left of it shows that it is no reply, or shows whose reply it is. */
function gapIn({ rows, damagedLines, unreadLines }: Batch): string | undefined {
  if (unreadLines[0])
    return `Line ${unreadLines[0]} is over ${MAX_LINE_BYTES / 2 ** 20} MiB or too tangled, and was read only in part`;
  const told = (line: number): boolean => {
    const remains = rows.filter((row) => row.line === line && row.damaged);
    return remains.length > 0 && remains.every((row) => evidenceIn(row) || (row.type && row.type !== 'assistant'));
  };
  const cut = damagedLines.find((line) => !told(line));
  return cut === undefined ? undefined : `Line ${cut} is cut off or is no JSON, so it may hide a reply`;
}

export async function scan(found: Found, subagents: readonly Scanned[], context: ScanContext): Promise<Scanned> {
  const { beside, reader, branches, signal, onRead } = context;
  const { steps: marks = [], olderMark = false, doubt } = beside.get(found) ?? {};
  const scanned: Scanned = { found, steps: [], doubt, olderMark };
  if (found.fault) return { ...scanned, doubt: `It cannot be read (${found.fault})` };

  const dated = subagents.flatMap(({ found: { path }, steps }) =>
    steps.flatMap((step): Step[] => (step.kind === 'replies' ? [{ ...step, file: path }] : [])),
  );

  const trail = new Trail([...dated, ...marks], branches);
  try {
    let batches = 0;
    for (const batch of reader.read(found.path)) {
      for (const row of batch.rows) trail.take(row);
      scanned.doubt ??= gapIn(batch);
      if (++batches % BATCHES_A_BREATH !== 0) continue;
      onRead(batch.next.offset);
      await breathe();
      if (signal.aborted) throw new Error('the audit was stopped');
    }
  } catch (error) {
    scanned.doubt = `It could not be read to its end (${faultOf(error)})`;
  }
  const steps = trail.end();
  if (!trail.recognised && !found.parent) {
    scanned.doubt ??= found.size > 0 ? 'It holds no row of a Claude Code transcript' : 'It is empty';
  }
  const unreadSubagent = subagents.find(({ doubt }) => doubt);
  scanned.doubt ??= trail.doubt ?? (unreadSubagent && `Its subagent ${unreadSubagent.found.path} was not read in full`);
  return { ...scanned, steps };
}
