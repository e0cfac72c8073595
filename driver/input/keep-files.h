// The files that tell NativeAOT and the trimmer what reflection needs: rd.xml, and ILLink's descriptors.
// pencil keeps whole each type that they name, even where they ask for only some members.
#pragma once

#include "base/buffer.h"
#include "frontend/frontend.h"

// Appends to `kept`, in the diagnostics' arena. `name` is for messages. An entry of ILLink's may depend on a switch.
void read_descriptor(const char *name, const Buffer *bytes, const SwitchList *switches, KeptNameList *kept,
                     Diagnostics *diagnostics);
