// A member of an archive that nothing needs. To load it would be an error, and would run its constructor.
int heap = 1;

__attribute__((constructor)) static void spoil(void) { __builtin_trap(); }
