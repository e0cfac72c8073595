// Finds the pre-built objects that the program can drop, so that the collector need not treat them as roots for ever.
#pragma once

#include "backend/link/layout.h"

// Moves them to REGION_MORTAL_OBJECTS. Every piece that refers to data must have been reached.
void separate_mortal_objects(Layout *layout);
