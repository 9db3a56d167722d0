-- The draws of every workload. k6/random.js makes the same ones.

-- Returns a function that draws a whole number below its limit, and one that draws a request type, counting from 1.
-- Each stream of a seed has its own sequence. weights is text such as "6,3,1".
return function(seed, stream, weights)
  -- L'Ecuyer's combined generator: its products are exact in a double, here and in JavaScript.
  local a = 1 + seed % 2147483562
  local b = 1 + ((stream + 1) * 7919 + (seed % 65521) * 104729) % 2147483398
  local function below(limit)
    a = (a * 40014) % 2147483563
    b = (b * 40692) % 2147483399
    return ((a - b + 2147483562) % 2147483562) % limit
  end
  for _ = 1, 8 do below(1) end

  local bounds, total = {}, 0
  for weight in weights:gmatch("%d+") do
    total = total + tonumber(weight)
    bounds[#bounds + 1] = total
  end
  local function choose()
    local draw, type = below(total), 1
    while draw >= bounds[type] do type = type + 1 end
    return type
  end
  return below, choose
end
