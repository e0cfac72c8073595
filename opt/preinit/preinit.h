// The pass that runs static constructors at build time, in the interpreter that sandbox.h describes.
#pragma once

#include "opt/common/pass.h"

PassFunction preinitialize;

// Makes a remark for each of the program's own static constructors that is left to run time.
void explain_static_constructors(const Program *program, const PassContext *context);
