// Static fields whose first bytes are in the assembly's file (ECMA-335 II.16.3).
#pragma once

#include "frontend/load/sources.h"

// Gives the field its `data` and its `offset` there, unless it has no such bytes. Returns whether it has.
bool place_field_with_data(Frontend *frontend, Field *field, const char *name, uint32_t size);
