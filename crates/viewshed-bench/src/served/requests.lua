-- Sends the requests of a file in turn, one "secret person path" a line, where "-" is no person.
-- They are formatted ahead, so that wrk takes as little of the machine as it can.
local requests, last = {}, 0

function init(arguments)
  for line in io.lines(arguments[1]) do
    local secret, person, path = line:match("(%S+) (%S+) (%S+)")
    local headers = { Authorization = "Bearer " .. secret }
    if person ~= "-" then headers["Viewshed-Act-As"] = person end
    requests[#requests + 1] = wrk.format("GET", path, headers)
  end
end

function request()
  last = last % #requests + 1
  return requests[last]
end
