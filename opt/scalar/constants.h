// Sparse conditional constant propagation, after Wegman and Zadeck. It assumes the best of each edge and value until
// it learns better, so it finds what stays constant round a loop, which a sweep in order cannot.
#pragma once

#include "opt/analysis/values.h"

// Replaces the phis that have one integer value on all paths that can run. Returns whether there were any.
bool replace_constant_phis(Values *values);
