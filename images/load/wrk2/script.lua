-- Runs a user's own wrk script beneath trial.lua, which has already defined wrk's hooks.
local HOOKS = { "setup", "init", "request", "response", "done" }

-- Returns the script's hooks. wrk goes on finding trial.lua's, whenever the script defines its own.
return function(file)
  local ours, theirs = {}, {}
  for _, name in ipairs(HOOKS) do
    ours[name], _G[name] = _G[name], nil
  end
  setmetatable(_G, {
    __index = ours,
    __newindex = function(globals, name, value)
      if ours[name] then theirs[name] = value else rawset(globals, name, value) end
    end,
  })
  -- The script itself reads back what it set, as it may call its own request(), or have a variable named done.
  -- The libraries that it uses for every request are at hand, which saves a call each time.
  setfenv(assert(loadfile(file)), setmetatable({ wrk = wrk, math = math, string = string, table = table }, {
    __index = function(_, name)
      if ours[name] then return theirs[name] end
      return rawget(_G, name)
    end,
    __newindex = _G,
  }))()
  return theirs
end
