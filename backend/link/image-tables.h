// Writes the Image of abi/image.h, through which the runtime finds all else, and its lists of types and objects.
#pragma once

#include "backend/link/linker.h"

// The descriptors of those among these array types that have been reached.
Piece *array_table(const Linker *linker, const TypeList *arrays);
// Sets apart the pre-built objects that can die, and adds their table. All else that refers to data must be reached.
void list_mortal_objects(const Linker *linker, Layout *layout);
// Fills in linker->image. The layout must be arranged, and have the two tables.
void describe_image(const Linker *linker, const Layout *layout, Piece *functions, Piece *arrays);
