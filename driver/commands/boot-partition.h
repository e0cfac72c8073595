// The EFI partition of a kernel that `pencil run` boots with modules. It is a folder of links, which QEMU shows as FAT.
#pragma once

#include "base/buffer.h"
#include "base/diagnostics.h"

// Gives the folder, which lies beside the image and stays in the cache. It means nothing after an error.
const char *make_boot_partition(const char *image, const StringList *modules, const char *command_line,
                                Diagnostics *diagnostics);
