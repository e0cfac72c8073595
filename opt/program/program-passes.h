// The passes that look beyond one function, at the whole of a closed program. Each has a file of its own, named as the
// pass is, which opens with an account of what it does.
#pragma once

#include "opt/common/pass.h"
#include "opt/program/used-methods.h"

PassFunction devirtualise, inline_calls, merge_functions;

PassExplainer explain_virtual_calls, explain_calls;

// The part of merge-functions that belongs to no one function.
void merge_virtual_targets(Program *program, const Usage *usage, Method *const *representatives);
