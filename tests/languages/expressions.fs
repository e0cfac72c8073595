// Unions, records, collections, computation expressions and formatted output.
module Expressions

type Expr =
    | Number of float
    | Variable of name: string
    | Add of Expr * Expr
    | Times of Expr * Expr

type Reading = { Sensor: string; Values: int list; Note: string option }

exception Unbound of string

let rec eval names expr =
    match expr with
    | Number n -> n
    | Variable name -> names |> Map.tryFind name |> Option.defaultWith (fun () -> raise (Unbound name))
    | Add(a, b) -> eval names a + eval names b
    | Times(a, b) -> eval names a * eval names b

let (|Even|Odd|) n = if n % 2 = 0 then Even else Odd

[<EntryPoint>]
let main _ =
    let expr = Add(Number 1.5, Times(Variable "x", Number 2.0))
    printfn "%s = %6.2f, %d%% %b %c %x" "value" (eval (Map [ "x", 4.0 ]) expr) 42 true 'z' 255L
    try eval Map.empty expr |> ignore with Unbound name -> printfn $"no value for {name}, %05d{7}"
    let reading = { Sensor = "attic"; Values = [ for i in 1..5 -> i * i ]; Note = Some "dry" }
    printfn "%A\n%A\n%O" expr reading (set [ 3; 1; 2 ])
    printfn "%A %A" (reading = { reading with Note = None }, compare (1, "a") (1, "b")) [| Ok 1; Error "no" |]
    Seq.initInfinite id |> Seq.map (function Even -> "even" | Odd -> "odd") |> Seq.take 5 |> Seq.countBy id |> Seq.iter (fun (k, n) -> printf "%-5s%d " k n)
    let squares = [ for i in 1..4 -> async { return i * i } ] |> Async.Parallel |> Async.RunSynchronously
    let total = task { let! n = System.Threading.Tasks.Task.Run(fun () -> Array.sum squares) in return sprintf "%i" n }
    printfn "%a|%*d|%t|%s" (fun out (n: int) -> out.Write n) 5 4 2 (fun out -> out.Write 't') $"%A{Some 1.5} {reading.Sensor} %A{(1, [ 'c' ])}"
    printfn "%A %A" (Map [ 1, ValueSome 'v' ], ref 2, {| Size = 3 |}) (Choice2Of2 (seq { 1; 2 }): Choice<unit, _>)
    try failwithf "%d of %s" 2 "these" with e -> printfn "%s" e.Message
    printfn "%s %s" total.Result (string 2.5m)
    0
