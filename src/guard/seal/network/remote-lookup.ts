// Anyone who owns a name can point it at 127.0.0.1. A `hosts` entry that stands for many ports or names must not open
// this machine's ports that way.
import { lookup } from 'node:dns';
import { BlockList, isIP, type LookupFunction } from 'node:net';

const THIS_MACHINE = new BlockList();
THIS_MACHINE.addSubnet('127.0.0.0', 8);
THIS_MACHINE.addAddress('0.0.0.0');
THIS_MACHINE.addSubnet('::', 127, 'ipv6');

const isLocal = (address: string): boolean => THIS_MACHINE.check(address, isIP(address) === 6 ? 'ipv6' : 'ipv4');

/** Like `dns.lookup`, but it fails for a name that leads to this machine's loopback. */
export const remoteLookup: LookupFunction = (host, options, done) => {
  lookup(host, options, (error, found, family) => {
    const addresses = error ? [] : [found].flat().map((each) => (typeof each === 'string' ? each : each.address));
    const refusal = new Error('it is a name of this machine, so "hosts" must have it in full, with its port');
    done(addresses.some(isLocal) ? refusal : error, found, family);
  });
};
