// A method like String.IndexOf(string, StringComparison) can collate, and collation with all that it reaches is over
// 100 kB of a program that has cultures. So a call that names an ordinal comparison goes to a copy of the method that
// is compiled for that one, in which the importer never reads the other cases.
#pragma once

#include "frontend/import/builder.h"

// The copy for the arguments that are on the stack, or else the method itself.
Method *method_for_comparison(Builder *builder, Method *method);
// The arguments that the body of the builder's method sees. In a copy, the comparison is a constant.
const Value *fix_comparison(Builder *builder, const Value *arguments);
