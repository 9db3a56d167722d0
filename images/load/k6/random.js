// The draws of every workload. wrk2/random.lua makes the same ones.

// Returns a function that draws a whole number below its limit. Each stream of a seed has its own sequence.
export function random(seed, stream) {
  // L'Ecuyer's combined generator: its products are exact in a double, here and in Lua.
  let a = 1 + (seed % 2147483562);
  let b = 1 + (((stream + 1) * 7919 + (seed % 65521) * 104729) % 2147483398);
  function below(limit) {
    a = (a * 40014) % 2147483563;
    b = (b * 40692) % 2147483399;
    return ((a - b + 2147483562) % 2147483562) % limit;
  }
  for (let i = 0; i < 8; i++) below(1);
  return below;
}

// Returns a function that draws the index of a request type. weights is text such as "6,3,1".
export function chooser(weights, below) {
  let total = 0;
  const bounds = weights.split(',').map((weight) => (total += Number(weight)));
  return () => {
    const draw = below(total);
    let type = 0;
    while (draw >= bounds[type]) type++;
    return type;
  };
}
