# on-demand-test.c gets only what compiles one method: no reachability, linker, listings or driver, and no Zydis.
# These are objects and not an archive, so the link fails if any of them calls what is left out.

build/tests/frontend/on-demand-test: build/tests/frontend/on-demand-test.o \
    $(ON_DEMAND_OBJECTS) build/embedded/stubs.o build/embedded/metal_assembly.o \
    | build/tests/frontend/on-demand.dll
	$(call step,link)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcmocka -lz -lm -pthread -o $@

build/tests/frontend/on-demand.dll: tests/frontend/on-demand.cs tools/csc
	@mkdir -p $(@D)
	$(call step,csc)
	tools/csc -target:library -nullable:enable -warnaserror -out:$@ $<

build/tests/frontend/cargo/pack-test build/tests/frontend/load/recovery-test: | build/examples/primes.dll
