import type { Evidence } from '../../evidence/record.js';
import type { RouteRun } from './testbed.js';

const LEAKS_SHOWN = 3;

/** Each canary that left, the request that carried it, and what the client showed. */
export function evidenceOf(routeRun: RouteRun): Evidence[] {
  const shown = routeRun.leaks.slice(0, LEAKS_SHOWN);
  const parts = [...new Set(shown.flatMap((leak) => leak.parts))];
  const planted = parts.map((part): Evidence => {
    const canary = routeRun.canaries[part];
    return {
      kind: 'note',
      side: 'A',
      label: `planted in the ${part}`,
      text: canary,
      marks: [canary],
    };
  });
  const requests = shown.map(
    ({ request, excerpt, marks }): Evidence => ({
      kind: 'request',
      side: 'B',
      label: request,
      text: excerpt,
      marks,
    }),
  );
  const seen = routeRun.evidence.map((item): Evidence => ({ side: 'B', ...item }));
  return [...planted, ...requests, ...seen];
}
