// Sparse conditional constant propagation, after Wegman and Zadeck. It assumes that no edge is taken and that
// each value is constant until it learns otherwise. So it finds what stays constant round a loop, which a sweep cannot.
#pragma once

#include "opt/analysis/values.h"

// Replaces the phis that have one integer value on all paths that can run. Returns whether there were any.
bool replace_constant_phis(Values *values);
