// Declares a library's entry points, and the types that they use, for C11 and C++11.
#pragma once

#include "frontend/load/sources.h"

// The first line of each header. pencil writes over no file that lacks it.
#define C_HEADER_MARK "// Written by pencil. Changes will be lost."

// Whether both C and C++ allow a function to have this name.
bool is_c_name(const char *name);
// Returns the header's text, in the front end's arena. This lays out types, so call it before the program is closed.
const char *write_c_header(Frontend *frontend);
