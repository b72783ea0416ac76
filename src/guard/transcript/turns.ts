// A conversation's turns: when each was, and whether the guard's own record covers it.
import { eventOf, showsRequest, timeOf } from './event.js';
import type { Row } from './row.js';
import type { Stamp } from './stamp.js';

export interface Turn {
  /** Of its first row. A fork repeats its source's turns under the same ids. */
  uuid: string | undefined;
  /** In milliseconds; NaN when nothing dates it. */
  began: number;
  ended: number;
  /** Where it ran, if the guard saw it. */
  stamped?: Stamp['turn'];
}

/** Takes a transcript's rows in order. A prompt that sent nothing, as when it was blocked, is no turn. */
export class TurnFinder {
  readonly turns: Turn[] = [];
  private current: Turn | undefined;

  take(row: Row): void {
    const isSent = showsRequest(row);
    // The client's note of a side request may follow a turn that has ended, and begins no other.
    if (row.prompt || (!this.current && isSent && row.type === 'assistant')) {
      this.current = { uuid: row.uuid, began: timeOf(row), ended: timeOf(row) };
    }
    const turn = this.current;
    if (!turn) return;
    if (isSent) {
      if (this.turns.at(-1) !== turn) this.turns.push(turn);
      if (timeOf(row) > turn.ended) turn.ended = timeOf(row);
    }
    const stamp = row.ours ? readableStampIn(row) : undefined;
    // The client repeats old stamps, so one speaks only of a turn that had begun by its time.
    if (stamp && turn.began <= Date.parse(stamp.seenUntil)) {
      turn.stamped = stamp.turn;
      this.current = undefined;
    }
  }
}

function readableStampIn(row: Row): Stamp | undefined {
  try {
    const event = eventOf(row);
    return event.kind === 'stamp' ? event.stamp : undefined;
  } catch {
    // The timeline reports it, and the turn counts as unguarded.
    return undefined;
  }
}
