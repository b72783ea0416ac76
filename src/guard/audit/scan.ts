// Reads one transcript, with our marks on it and its subagents' replies, into the steps that it took.
import { setImmediate as yieldToEvents } from 'node:timers/promises';
import { hidesNoReply } from '../transcript/event.js';
import { type Batch, MAX_LINE_BYTES } from '../transcript/parser.js';
import type { TranscriptReader } from '../transcript/read.js';
import { Timeline } from '../transcript/timeline.js';
import type { TimelineStep } from '../transcript/timeline-step.js';
import { type Turn, TurnFinder } from '../transcript/turns.js';
import { faultOf, startingRows, type TranscriptFile } from './find.js';
import type { OutsideMarks } from './outside-marks.js';
import { type TouchContext, TouchFinder } from './touches.js';

/** How much is read between two looks at the progress bar and at Ctrl-C. */
const BATCHES_BETWEEN_YIELDS = 64;

const BEYOND_ASCII = /\P{ASCII}/u;

export interface ScannedTranscript extends Pick<OutsideMarks, 'olderMark' | 'claimed'> {
  found: TranscriptFile;
  steps: TimelineStep[];
  /** Why part of it could not be read or understood. */
  doubt: string | undefined;
  /** For a caller that asked for them: they grow with the file. */
  turns?: Turn[] | undefined;
}

export interface ScanContext extends TouchContext {
  outsideMarks: ReadonlyMap<TranscriptFile, OutsideMarks>;
  reader: TranscriptReader;
  /** The rows that transcripts start from. */
  branches: ReadonlySet<string>;
  signal: AbortSignal;
  keepsTurns: boolean;
  onRead(offset: number): void;
}

/** Why this part of a file may hide a reply, if it may. */
function gapIn({ rows, damagedLines, unreadLines }: Batch): string | undefined {
  if (unreadLines[0])
    return `Line ${unreadLines[0]} is over ${MAX_LINE_BYTES / 2 ** 20} MiB, too tangled or in another encoding, and was read only in part`;
  const isHarmless = (line: number): boolean => {
    const remains = rows.filter((row) => row.line === line && row.damaged);
    return remains.length > 0 && remains.every(hidesNoReply);
  };
  const cut = damagedLines.find((line) => !isHarmless(line));
  return cut === undefined ? undefined : `Line ${cut} is cut off or is no JSON, so it may hide a reply`;
}

export async function scan(
  found: TranscriptFile,
  subagents: readonly ScannedTranscript[],
  context: ScanContext,
): Promise<ScannedTranscript> {
  const { outsideMarks, reader, branches, signal, onRead, config } = context;
  const { steps: marks = [], olderMark = false, claimed = [], doubt } = outsideMarks.get(found) ?? {};
  const turns = context.keepsTurns ? new TurnFinder() : undefined;
  const scanned: ScannedTranscript = { found, steps: [], doubt, olderMark, claimed, turns: turns?.turns };
  if (found.fault) return { ...scanned, doubt: `It cannot be read (${found.fault})` };

  const dated = subagents.flatMap(({ found: { path }, steps }) =>
    steps.flatMap((step): TimelineStep[] =>
      step.kind === 'replies' || step.kind === 'touch' ? [{ ...step, file: path }] : [],
    ),
  );

  const timeline = new Timeline([...dated, ...marks], branches, config);
  const paths = config.boundaries.flatMap((boundary) => boundary.paths);
  const touches = paths.length > 0 ? new TouchFinder(context) : undefined;
  try {
    let batches = 0;
    for (const batch of reader.read(found.path, { keepsRecords: touches !== undefined })) {
      for (const row of batch.rows) {
        if (touches) timeline.touch(await touches.folderOf(row));
        timeline.take(row);
        turns?.take(row);
        if (touches) timeline.touch(await touches.filesOf(row));
      }
      scanned.doubt ??= gapIn(batch) ?? touches?.doubt;
      if (batch.next.utf16 && paths.some((path) => BEYOND_ASCII.test(path))) {
        scanned.doubt ??=
          "It is saved as UTF-16, in which a boundary's path with letters beyond ASCII is not looked for";
      }
      if (++batches % BATCHES_BETWEEN_YIELDS !== 0) continue;
      onRead(batch.next.offset);
      await yieldToEvents();
      if (signal.aborted) throw new Error('the audit was stopped');
    }
  } catch (error) {
    scanned.doubt = `It could not be read to its end (${faultOf(error)})`;
  }
  // A transcript hands nothing down at its own start.
  const own = startingRows(found);
  scanned.steps = timeline.end().filter((step) => step.kind !== 'branch' || !own.includes(step.uuid));
  if (!timeline.recognised && !found.parent) {
    scanned.doubt ??= found.size > 0 ? 'It holds no row of a Claude Code transcript' : 'It is empty';
  }
  const unreadSubagent = subagents.find(({ doubt }) => doubt);
  scanned.doubt ??=
    timeline.doubt ?? (unreadSubagent && `Its subagent ${unreadSubagent.found.path} was not read in full`);
  return scanned;
}
