// The switches that make a program's globalization invariant when they are "true".
#pragma once

#define INVARIANT_SWITCH "System.Globalization.Invariant"
// --invariant sets both. On .NET the environment can overrule the first, but nothing overrules this one.
#define FINAL_INVARIANT_SWITCH "Pencil.Invariant"
