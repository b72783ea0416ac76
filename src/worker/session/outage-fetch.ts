/**
 * The SDK takes any 404 as final, and gives up the lease. The service's errors are JSON, so another kind of 404 comes
 * from a proxy that has lost its route. It is passed on as the outage that it is, which the SDK waits out.
 */
export function outageFetch(send: typeof fetch): typeof fetch {
  return async (input, init) => {
    const response = await send(input, init);
    if (response.status !== 404 || response.headers.get('content-type')?.includes('json')) return response;
    await response.body?.cancel();
    return new Response(null, { status: 503 });
  };
}
