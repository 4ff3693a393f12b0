-- Draws from math.random, in Lua 5.4 or in LuaJIT.
math.randomseed(tonumber(arg[2]))
for _ = 1, 200 do
    print(string.format("%.17g", math.random()))
    print(math.random(1, 6), math.random(0, 7), math.random(-5, 1500000000))
end
