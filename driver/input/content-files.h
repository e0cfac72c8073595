// What a program reads from its folder at run time, such as appsettings.json and wwwroot.
//
// For a project, MSBuild has listed what `dotnet publish` would copy. An assembly has content only if its .deps.json
// shows that the SDK made its folder, and then that is all there but the code and the files of the `dotnet` host.
#pragma once

#include "driver/options.h"

// No name leads out of the program's folder. What an earlier build left in `output_folder` is no content.
ContentList list_content(const Options *options, const char *output_folder, Diagnostics *diagnostics);
