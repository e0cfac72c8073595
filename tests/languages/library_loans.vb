' What Visual Basic has that C# does not: its own conversions, error handling, arrays and string functions.
Imports System
Imports System.Collections.Generic
Imports System.Linq
Imports System.Threading.Tasks
Imports Microsoft.VisualBasic

Class Book
    Public Property Title As String
    Public Property Due As Date
    Public Event Returned(daysLate As Integer)

    Public Sub GiveBack(today As Date)
        RaiseEvent Returned(CInt(DateDiff(DateInterval.Day, Due, today)))
    End Sub
End Class

Module Loans
    WithEvents Current As Book

    Sub OnReturned(daysLate As Integer) Handles Current.Returned
        Static count As Integer = 100
        count += 1
        Select Case daysLate
            Case Is <= 0 : Console.WriteLine($"{count} on time")
            Case 1 To 7 : Console.WriteLine(count & " fine " & Format(daysLate * 0.25, "0.00"))
            Case Else : Console.WriteLine(count & " " & UCase(Left(Current.Title, 4)) & " is " & daysLate & " days late")
        End Select
    End Sub

    Iterator Function Shelf() As IEnumerable(Of Book)
        Yield New Book With {.Title = "Emma", .Due = #3/1/2024#}
        Yield New Book With {.Title = "Middlemarch", .Due = #1/15/2024#}
        Yield New Book With {.Title = "Ulysses", .Due = #2/25/2024#}
    End Function

    Function Share(total As Integer, parts As Integer) As Integer
        On Error GoTo Failed
        Return total \ parts
Failed:
        Console.WriteLine("error " & Err.Number)
        parts = 1
        Resume
    End Function

    Async Function Count() As Task(Of Integer)
        Await Task.Yield()
        Return Aggregate b In Shelf() Into Sum(Len(b.Title))
    End Function

    Sub Main()
        For Each loan In From b In Shelf() Where b.Title Like "[A-Z]*" Order By b.Due Descending
            Current = loan
            loan.GiveBack(#2/29/2024#)
        Next
        Dim counts(1) As Integer
        counts(1) = CInt(2.5) + CInt("41")
        ReDim Preserve counts(3)
        Dim text = "overdue"
        Mid(text, 1, 4) = "OVER"
        Console.WriteLine(Join({text, UBound(counts), counts(1), 2 ^ 10, -7 Mod 3, InStr(text, "due"), IsNumeric("1e3"), CStr(True), Val("12abc")}, "|"))
        Console.WriteLine(Share(9, 0) & " " & Count().Result)
        Try
            counts(0) = Integer.MaxValue - counts(1) + counts(1) * 2
        Catch e As OverflowException When counts(0) = 0
            Console.WriteLine(e.Message)
        End Try
        Try
            Console.WriteLine(CDbl("many"))
        Catch e As InvalidCastException
            Console.WriteLine(e.Message)
        End Try
        Dim loose As Object = "5"
        Console.WriteLine(loose + 2 & " " & loose.Length & " " & CObj(Current).Title)
    End Sub
End Module
