// Turns a value back into the words of the source, for remarks.
#pragma once

#include "opt/analysis/values.h"

// An operand as C# would spell it, such as `items.Length` or `i + 1`. Null if part of it has no name.
const char *spell_operand(const Values *values, const Location *operand);
