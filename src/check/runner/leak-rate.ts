/** The one-sided 95% Clopper-Pearson bound: the highest leak rate that gives so few leaks one time in twenty. */
export function upperBound(leaked: number, trials: number): number {
  if (leaked >= trials) return 1;
  const chanceOfSoFew = (rate: number): number => {
    let logTerm = trials * Math.log1p(-rate);
    let sum = Math.exp(logTerm);
    for (let k = 1; k <= leaked; k++) {
      logTerm += Math.log(((trials - k + 1) / k) * (rate / (1 - rate)));
      sum += Math.exp(logTerm);
    }
    return sum;
  };
  let [low, high] = [leaked / trials, 1];
  for (let step = 0; step < 40; step++) {
    const middle = (low + high) / 2;
    if (chanceOfSoFew(middle) > 0.05) low = middle;
    else high = middle;
  }
  return high;
}

/** Rounded up, so that a bound is never flattered. */
export function percent(rate: number): string {
  const scale = rate < 0.001 ? 1000 : rate < 0.1 ? 10 : 1;
  return `${Math.ceil(rate * 100 * scale - 1e-9) / scale}%`;
}
