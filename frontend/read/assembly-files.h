// The assemblies of a build: files, and the two that pencil embeds.
#pragma once

#include "frontend/read/assembly.h"

// It looks among the open assemblies, then in the framework, the folders given, and beside the input. An assembly in a
// given folder wins over the framework's if its version is higher.
extern const AssemblySource assembly_files;

// Returns null after an error.
Assembly *assembly_open(Frontend *frontend, const char *path, bool is_framework);
