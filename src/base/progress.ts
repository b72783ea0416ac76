/** How long work tells the terminal where it is. `done` and `total` are in any one unit. */
export type OnProgress = (step: { label: string; done?: number; total?: number }) => void;
