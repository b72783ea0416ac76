import type { RegisterHook } from './client-api.js';
import { guardConversation } from './hooks/conversation.js';
import { guardInput } from './hooks/input.js';
import { guardRequests } from './hooks/requests.js';
import { guardTools } from './hooks/tools.js';
import { LiveGuard } from './live-guard.js';

export function register(on: RegisterHook): void {
  const guard = new LiveGuard();
  guardConversation(on, guard);
  guardRequests(on, guard);
  guardTools(on, guard);
  guardInput(on, guard);
}
