// Reads which commit a Git repository has checked out, without running Git. The SDK writes that commit into each
// assembly's informational version, so a build depends on it.
#pragma once

#include "driver/input/stamp.h"

// Makes the stamp depend on the commit of the repository that holds the folder, whose path is absolute. Returns the
// commit, which is empty outside a repository, and null if only Git can tell.
const char *stamp_add_commit(Stamp *stamp, const char *folder);
