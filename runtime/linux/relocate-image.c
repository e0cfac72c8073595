// The loader has protected the relocated segment already, as it knows nothing of the chain of pointers. So the segment
// is opened while they are set. A static file has no loader, and has set them at its entry.
#include "abi/image.h"
#include "abi/pointer-chain.h"
#include "runtime/linux/process.h"

#include <sys/mman.h>

enum { PAGE_BYTES = 4096 };

void protect_relocated(int protection) {
    uintptr_t start = (uintptr_t)relative_target(&pencil_image.relocated);
    mprotect((void *)(start - start % PAGE_BYTES), start % PAGE_BYTES + pencil_image.relocated_size, protection);
}

void relocate_image(void) {
    if (!pencil_image.is_static) {
        protect_relocated(PROT_READ | PROT_WRITE);
        pencil_relocate();
    }
    protect_relocated(PROT_READ);
}
