-- For wrk. Arguments: a file with one request on each line, as "PATH" or "PATH BODY". In a body, # stands for a counter.
-- A registration gets an Idempotency-Key of its own, as it does from the client.
local lines, requests, count = {}, {}, 0

local function format(line)
  local path, body = line:match("^(%S+) ?(.*)$")
  if body == "" then return wrk.format("GET", path) end
  wrk.headers["Content-Type"] = "application/json"
    if path == "/v1/usernames" then wrk.headers["Idempotency-Key"] = "3141592653-589793238-462643383-" .. count end
  return wrk.format("POST", path, nil, (body:gsub("#", count)))
end

function init(args)
  for line in io.lines(args[1]) do
    lines[#lines + 1] = line
    if not line:find("#") then requests[#lines] = format(line) end
  end
end

function request()
  count = count + 1
  local index = count % #lines + 1
  return requests[index] or format(lines[index])
end

function done(summary)
  local errors = summary.errors
  io.write(string.format('{"requests":%d,"microseconds":%d,"failed":%d}\n', summary.requests, summary.duration,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
