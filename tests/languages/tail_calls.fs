// Each loop makes ten million calls, which no stack would hold.
module TailCalls

open System

let rounds = 10_000_000

let rec isEven n = if n = 0 then true else isOdd (n - 1)
and isOdd n = if n = 0 then false else isEven (n - 1)

// Through closures.
let rec sumTo n (next: int64 -> int64) = if n = 0 then next 0L else sumTo (n - 1) (fun total -> next (total + int64 n))

// To a callee with more arguments on the stack than its caller has.
let rec few n total = if n = 0 then total else many (n - 1) total 1L 2L 3L 4L 5L 6L 7L 8L 0.5
and [<System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)>] many n total a b c d e f g h (x: float) =
    few n (total + a + b + c + d + e + f + g + h + int64 (x * 2.0))

// With a struct that travels in memory, as an argument and as the result.
[<Struct>]
type Wide = { A: int64; B: int64; C: int64; D: int64; E: int64; Name: string }

let rec turn (step: int -> Wide -> Wide) n (w: Wide) = if n = 0 then w else step (n - 1) { w with A = w.B; B = w.A + 1L }
let rec spin n w = turn spin n w

// Through an interface, with a generic method.
type IWalker =
    abstract Walk<'T> : IWalker * int * 'T -> 'T

type Walker() =
    interface IWalker with
        member this.Walk(other, n, value) = if n = 0 then value else other.Walk(this, n - 1, value)

// With curried arguments, which go through FSharp.Core.
let rec curried (self: obj) n (a: decimal) b c d e : decimal =
    if n = 0 then a + decimal (b + c + d + e) else (self :?> obj -> int -> decimal -> int -> int -> int -> int -> decimal) self (n - 1) a c d e b

[<EntryPoint>]
let main _ =
    Console.WriteLine(isEven rounds)
    Console.WriteLine(sumTo (rounds / 10) id)
    Console.WriteLine(few rounds 0L)
    Console.WriteLine((spin rounds { A = 0L; B = 0L; C = 1L; D = 2L; E = 3L; Name = "wide" }).A)
    Console.WriteLine((Walker() :> IWalker).Walk(Walker(), rounds, struct (1, "walked")).ToString())
    Console.WriteLine(curried (box curried) (rounds / 10) 1.5m 1 2 3 4)
    0
