import { join } from 'node:path';
import { runInHome } from './clients.js';
import type { Driver } from './driver.js';

export const tmuxSocket = (driver: Driver): string => join(driver.home.home, 'tmux');

/**
 * Starts a tmux server of the scratch home's own, whose one pane has `env` and runs `command`. Returns the variables
 * that a program in that pane has.
 */
export function startTmux(driver: Driver, env: NodeJS.ProcessEnv = {}, ...command: string[]): Record<string, string> {
  const tmux = ['tmux', '-S', tmuxSocket(driver), '-f', '/dev/null'];
  const format = '#{socket_path},#{pid},0 #{pane_id}';
  const session = ['new-session', '-d', '-x', '200', '-y', '50', '-P', '-F', format, ...command];
  const said = runInHome(driver, [...tmux, ...session], { SHELL: '/bin/sh', ...env });
  const at = said.lastIndexOf(' ');
  return { TMUX: said.slice(0, at), TMUX_PANE: said.slice(at + 1) };
}
