// C++ names its module by this when it registers a destructor. A compiler's start-up files would define it.
void *module_handle __asm__("__dso_handle");
