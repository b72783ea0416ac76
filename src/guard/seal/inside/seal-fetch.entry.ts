// Sends Node's own `fetch` through the proxy that the variables name. Node 22.21 and 24 can do that by themselves.
import { EnvHttpProxyAgent, setGlobalDispatcher } from 'undici';

setGlobalDispatcher(new EnvHttpProxyAgent());
