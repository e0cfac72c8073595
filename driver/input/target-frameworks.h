// The short names of target frameworks, such as net8.0, netstandard2.0 and net48.
#pragma once

// Higher for one that suits the .NET 10 library better. Zero for one that is newer, or is of another family.
int framework_rank(const char *name);
