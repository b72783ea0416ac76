/** Ends each refusal that keeps data from crossing, and no other failure. Scripts and `verify` may rely on it. */
export const CROSSING_CODE = '[COFFERDAM_CROSSING]';
