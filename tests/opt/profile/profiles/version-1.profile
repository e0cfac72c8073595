pencil-profile 1
method 1 Survey.Total(Shape, System.Func<long, long>, int)
branch 10 ge 5000 0
call 30 5000
target 5000 Dot
method 5000 Dot.Area(int)
late shapes Survey :: 3 Total
end
