/** Writes to stdout. A reader that leaves early, such as `head`, does not change the exit status. */
export function print(text: string): void {
  const ignore = (): void => {};
  process.stdout.once('error', ignore).write(text, (error) => error || process.stdout.off('error', ignore));
}
