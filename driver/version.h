// The Makefile reads the version from here.
#pragma once

#define PENCIL_VERSION "0.1.0"
