-- A user's list of requests, as package folder compiles it. k6/list.js makes the same draws in the same order.

-- Returns a function that gives the next request's text, and one that says what is wrong with a reply.
return function(list, below, choose)
  local templates, rows = list.requests, list.rows
  local draws, fixed, awaited = {}, {}, {}

  local function fill(pieces)
    local text = ""
    for i = 1, #pieces do
      local piece = pieces[i]
      if piece.draw == 0 then
        text = text .. piece.text
      elseif piece.rows > 0 then
        text = text .. rows[piece.rows][draws[piece.draw] + 1]
      else
        text = text .. string.format("%.0f", piece.from + draws[piece.draw])
      end
    end
    return text
  end

  -- The line and the headers become one list of pieces, which is quicker to fill than wrk.format's table.
  local function head_of(template)
    local head = {}
    local function add(before, pieces)
      for _, piece in ipairs({ { draw = 0, text = before }, unpack(pieces or {}) }) do
        local last = head[#head]
        if last and last.draw + piece.draw == 0 then
          head[#head] = { draw = 0, text = last.text .. piece.text }
        else
          head[#head + 1] = piece
        end
      end
    end
    add(template.method .. " ", template.path)
    add(" HTTP/1.1")
    if not template.headers.Host then add("\r\nHost: " .. wrk.headers.Host) end
    for name, pieces in pairs(template.headers) do add("\r\n" .. name .. ": ", pieces) end
    return head
  end

  local function make(template)
    for i = 1, #template.draws do draws[i] = below(template.draws[i]) end
    if template.method == "GET" and not template.body then return fill(template.head) .. "\r\n\r\n" end
    local body = fill(template.body or {})
    return fill(template.head) .. "\r\nContent-Length: " .. #body .. "\r\n\r\n" .. body
  end

  for type, template in ipairs(templates) do
    template.head, template.draws, template.right, awaited[type] = head_of(template), template.draws or {}, {}, 0
    for _, status in ipairs(template.status or {}) do template.right[status] = true end
    if not next(template.right) then
      for status = 200, 299 do template.right[status] = true end
    end
    fixed[type] = #template.draws == 0 and make(template)
  end

  local function next_request()
    local type = choose()
    awaited[type] = awaited[type] + 1
    return fixed[type] or make(templates[type])
  end

  -- wrk2 doesn't say which request a reply answers. A process usually sends one type. Where it sends several,
  -- a reply is right if it suits a type that awaits one, and the strictest such type takes it.
  local function fault_of(status, body)
    local fault, suited = status
    for type = 1, #templates do
      local template = templates[type]
      if awaited[type] > 0 and template.right[status] then
        if template.contains == "" then
          suited = suited or type
        elseif body:find(template.contains, 1, true) then
          suited = type
          break
        else
          fault = "wrong body"
        end
      end
    end
    if not suited then return fault end
    awaited[suited] = awaited[suited] - 1
  end

  return next_request, fault_of
end
