local ease = require "anim.ease"
local test = require "anim.test"

test.case("every curve is clamped, exact at its ends and continuous", function()
  local curves = { ease.linear, ease.smooth, ease.smoother, ease.bezier(0.25, 0.1, 0.25, 1) }
  for family in ("quad cubic quart quint sine expo circ back elastic bounce"):gmatch "%a+" do
    for _, way in ipairs { "_in", "_out", "_in_out" } do
      curves[#curves + 1] = ease[family .. way]
    end
  end
  for _, curve in ipairs(curves) do
    test.equal({ curve(-1), curve(0), curve(1), curve(2) }, { 0, 0, 1, 1 })
    for i = 1, 1000 do
      test.near(curve(i / 1000), curve((i - 1) / 1000), 0.05)
    end
    test.near({ curve(1e-12), curve(1 - 1e-12) }, { 0, 1 }, 1e-5)
  end
end)

test.case("curves have their textbook values", function()
  test.near({ ease.quad_in(0.3), ease.cubic_out(0.5), ease.quad_in_out(0.75) }, { 0.09, 0.875, 0.875 }, 1e-12)
  test.near({ ease.sine_out(1 / 3), ease.circ_out(0.4), ease.smooth(0.25) }, { 0.5, 0.8, 5 / 32 }, 1e-12)
  test.near(ease.back_out(0.58), 1.1, 1e-3)
  for time, height in pairs { [0.5] = 0.25, [1] = 1, [1.5] = 0.75, [2] = 1, [2.25] = 15 / 16, [2.625] = 63 / 64 } do
    test.near(ease.bounce_out(time / 2.75), height, 1e-12)
  end
  test.near(ease.bezier(1 / 3, 0, 2 / 3, 1)(0.3), ease.smooth(0.3), 1e-12)
  test.equal({ ease.steps(4)(0.24), ease.steps(4)(0.5) }, { 0, 0.5 })
end)

test.case("progress and approach", function()
  test.equal({ ease.progress(0, 1, 3), ease.progress(2, 1, 3, ease.quad_in), ease.progress(1, 1, 1) }, { 0, 0.25, 1 })
  local place = vec3(8, 0, 0)
  for _ = 1, 7 do
    place = ease.approach(place, vec3(0, 0, 0), 0.5, 1 / 7)
  end
  test.near(place, { 2, 0, 0 }, 1e-12)
  test.near(ease.approach(0, 1, engine.delta_time), 0.5, 1e-12)
end)

test.case("mistakes are named, at the caller's line", function()
  test.fails(function()
    return ease.cubic_inout
  end, 'did you mean "cubic_in_out"')
  test.fails(function()
    ease.smooth(0 / 0)
  end, "ease_test.lua:")
end)
