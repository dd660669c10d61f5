-- Flags in a gusty wind, as many and as fine as asked, for the rows about scaling and about large bakes.
function reset()
  for i = 1, params.count or 1 do
    local columns, rows = params.columns or 64, params.rows or 64
    soft.cloth { origin = { 0, 2, i }, columns = columns, rows = rows, cell = 1 / columns, pin = { 1, columns } }
  end
end

function compute()
  world.wind = { 3, 0, 4 * math.sin(2 * engine.time) }
  engine.record("marked", engine.frame == params.marked_frame and 1 or 0)
end
