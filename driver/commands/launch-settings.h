// How `dotnet run` starts a project or a C# file: with the arguments and the folder that the project sets, and by the
// first profile for it in Properties/launchSettings.json or NAME.run.json.
#pragma once

#include "driver/options.h"

// Changes the environment and the current folder of this process, and returns the program's arguments. A file of
// profiles that is broken draws a warning.
StringList apply_launch_settings(const Options *options, Diagnostics *diagnostics);
