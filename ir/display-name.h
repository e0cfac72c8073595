// The names under which people read methods. The C# compiler gives lambdas, local functions and state machines names
// that C# cannot spell, and may move them into types of its own. Here each goes under the method that it was written
// in:
//
//     Program.<Main>$                         Program.Main
//     Program.<<Main>$>g__Eval|0_1            Program.Main.Eval
//     Program.<>c.<Sort>b__4_2                Program.Sort.lambda2
//     Program.<Lines>d__3.MoveNext            Program.Lines.MoveNext
//
// Two methods may share such a name. What programs read or store, such as traces, symbols and profiles, has
// method_name.
#pragma once

#include "ir/type.h"

// A copy that is good only for method_print_name. It is the same as the method unless the C# compiler made the name.
Method displayed_method(Arena *arena, const Method *method);
const char *method_display_name(Arena *arena, const Method *method);

// Whether a nested type with this name holds lambdas or is a state machine.
bool is_generated_holder(const char *type_name);
// The name of a member, as a member of the nearest type that is no such holder. `holder` is the name of its own type if
// that is one, and otherwise null. Gives null for a member that has no other name than its own.
const char *member_display_name(Arena *arena, const char *holder, const char *name);
