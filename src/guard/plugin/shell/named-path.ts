/** How a program goes through everything below a folder. */
export interface Descent {
  /** What it gives of the files that it finds. */
  gives: 'content' | 'names';
  /** The folders that the paths it prints may be relative to. */
  from: readonly string[];
  /** The folders that it is told to leave out, each by its name or by its absolute path. */
  skips?: readonly string[];
  /** How many levels it goes down, if not all. */
  depth?: number;
  /** It opens only files whose name matches one of these globs. */
  onlyNames?: readonly string[];
  /** It prints nothing of a file that lacks this text. */
  onlyHolding?: string;
}

/** A path that neither `reads` nor `writes` is still entered or listed. */
export interface NamedPath {
  /** Absolute, and perhaps with wildcards. */
  path: string;
  /** With its `..` left in. After a link, that leads to the parent of the link's target. */
  untidied?: string;
  reads: boolean;
  writes: boolean;
  descent?: Descent;
}
