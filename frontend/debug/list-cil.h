// Lists a method's CIL, with names in place of tokens and indexes.
#pragma once

#include "ir/text/listing.h"

// The method must have been imported, and only one thread may be using its program. A method without CIL gets one
// line that says so.
void list_cil(Listing *listing, const Method *method);
