// What a UEFI kernel finds beside its own file: the folder `modules`, and the command line in the file `arguments`.
#pragma once

#include "runtime/metal/uefi/tables.h"

// The command line is read only if the firmware has given none. A module that cannot be read is a panic.
void read_files_beside(const BootServices *services, const LoadedImage *image);
