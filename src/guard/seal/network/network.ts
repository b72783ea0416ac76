// A boundary's network, from the launcher's side: the proxy, the loopback ports that lead out, and those that lead in.
import { createServer, type Server, type Socket } from 'node:net';
import type { Boundary } from '../../policy/config.js';
import { objectionToHost } from '../../policy/decide.js';
import { explainObjection } from '../../policy/explain.js';
import { allowedHosts, type Endpoint, hostMatches, isLoopback } from '../../policy/hosts.js';
import { labelKey, labelOf } from '../../policy/label.js';
import type { SessionPlace } from '../../policy/place.js';
import { loadGuardConfig } from '../../state/state.js';
import { startHostLog } from '../host-log.js';
import type { SealPlan } from '../plan.js';
import { PROXY } from '../variables.js';
import { corporateProxy } from './corporate-proxy.js';
import { createProxy, type Gate } from './proxy.js';
import { remoteLookup } from './remote-lookup.js';
import { connectTo, joinStreams, SOCKET_OPTIONS } from './tunnel.js';

/** A session that opens more servers than this is not serving a browser. */
const MAX_SERVED = 64;

export interface Network {
  /** Where to listen inside. */
  doors: Endpoint[];
  /** Takes over the listener of `doors[index]`. */
  adopt(index: number, listener: Server): void;
  /** Makes exactly these ports of the inside reachable on the machine's loopback. */
  serve(ports: readonly number[], passIn: (port: number, socket: Socket) => void): void;
  close(): Promise<void>;
}

/** The allowed ports of this machine, by the address that a program inside will connect to. */
function loopbackDoors(boundary: Boundary, plan: SealPlan): { inside: Endpoint; outside: Endpoint }[] {
  const doors = allowedHosts(boundary, plan.provider).flatMap(({ host: given, port, subdomains }) => {
    if (!port || subdomains || !isLoopback(given)) return [];
    const host = given.toLowerCase().replace(/^\[|\]$/g, '');
    return [{ inside: { host: host.startsWith('localhost') ? '127.0.0.1' : host, port }, outside: { host, port } }];
  });
  return [...new Map(doors.map((door) => [JSON.stringify(door.inside), door])).values()];
}

/** So that a host which the user adds after a refusal counts at once. No sealed session can write the file. */
async function withHostsOfToday({ state, place }: SealPlan, boundary: Boundary): Promise<SessionPlace> {
  const config = await loadGuardConfig(state).catch(() => undefined);
  const today = config?.boundaries.find((each) => labelKey(labelOf(each)) === labelKey(labelOf(boundary)));
  return { ...place, boundary: { ...boundary, hosts: (today ?? boundary).hosts } };
}

/** `refused` gets each refusal, before the program does. */
export async function openNetwork(
  plan: SealPlan,
  boundary: Boundary,
  refused: (text: string) => void,
): Promise<Network> {
  const proxyFor = corporateProxy(plan.provider.env);
  const log = await startHostLog(plan.state, labelOf(boundary));
  let { place } = plan;
  const gate: Gate = async (endpoint) => {
    if (objectionToHost(endpoint, place, plan.provider)) place = await withHostsOfToday(plan, boundary);
    const objection = objectionToHost(endpoint, place, plan.provider);
    if (!objection) {
      await log.record(endpoint, 'allowed');
      const allowed = allowedHosts(place.boundary ?? boundary, plan.provider);
      const isNamedInFull = allowed.some((each) => each.port && !each.subdomains && hostMatches(each, endpoint));
      return isNamedInFull ? {} : { lookup: remoteLookup };
    }
    await log.record(endpoint, 'refused').catch(() => {});
    const { why, next } = explainObjection(objection, plan.place, '', plan.config);
    refused(`${why} ${next}`);
    return { refusal: `Cofferdam blocked this. ${why} ${next}` };
  };
  const proxy = createProxy(gate, proxyFor);
  const doors = loopbackDoors(boundary, plan);
  const open = new Set<Socket>();
  const adopted: Server[] = [];
  const served = new Map<number, Server>();
  const track = (socket: Socket): void => {
    open.add(socket.on('error', () => socket.destroy()).on('close', () => open.delete(socket)));
  };

  async function leadOut(socket: Socket, endpoint: Endpoint): Promise<void> {
    if ((await gate(endpoint)).refusal) socket.destroy();
    else joinStreams(socket, await connectTo(endpoint));
  }

  return {
    doors: [PROXY, ...doors.map(({ inside }) => inside)],
    adopt(index, listener) {
      const door = doors[index - 1];
      // The listener that arrives has Node's default options, so ours takes its handle over.
      const server = createServer(SOCKET_OPTIONS, (socket) => {
        track(socket);
        if (door) leadOut(socket, door.outside).catch(() => socket.resetAndDestroy());
        else proxy.emit('connection', socket);
      });
      adopted.push(server.on('error', () => {}).listen(listener));
    },
    serve(ports, passIn) {
      for (const [port, server] of served) {
        if (!ports.includes(port) && served.delete(port)) server.close();
      }
      for (const port of ports.slice(0, MAX_SERVED).filter((each) => !served.has(each))) {
        const endpoint = { host: '127.0.0.1', port };
        const server = createServer({ ...SOCKET_OPTIONS, pauseOnConnect: true }, (socket) => {
          socket.on('error', () => socket.destroy());
          log.record(endpoint, 'served').then(
            () => passIn(port, socket),
            () => socket.destroy(),
          );
        });
        // A port that is taken outside stays with what has it.
        served.set(port, server.on('error', () => {}).listen(endpoint));
      }
    },
    async close() {
      for (const server of [...adopted, ...served.values()]) server.close();
      for (const socket of open) socket.destroy();
      await log.end();
    },
  };
}
