// What the views of the IR ask of the front end, beyond what a build needs.
#pragma once

#include "base/diagnostics.h"
#include "ir/function.h"

typedef struct Frontend Frontend;

// Before frontend_reach: variables and slots get the names that they have in the source.
void frontend_name_variables(Frontend *frontend);
// Adds a warning for each PDB that was found and could not be used.
void frontend_report_pdbs(const Frontend *frontend, Diagnostics *diagnostics);
bool frontend_has_main(const Frontend *frontend);

// The MethodDef row, in the input, of the method or of the one that it is an instance or a thunk of. Zero if it comes
// from another assembly.
uint32_t method_input_row(const Method *method);
// Whether the method's body comes from CIL. A thunk's does not.
bool method_has_cil(const Method *method);
// The method that a thunk passes its calls on to. Null if it is no such thunk.
Method *thunk_target(const Method *method);

// Before frontend_reach: each method of the input that has CIL, in order. A generic one comes as one instance that
// meets its constraints, with the type arguments that `pattern` names if they fit. `pattern` may be null.
MethodList frontend_input_methods(Frontend *frontend, const char *pattern);
// Before frontend_reach: the program reaches these methods too, and has objects for them to work on.
void frontend_add_roots(Frontend *frontend, const MethodList *methods);
