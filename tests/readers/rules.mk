# pencil under the sanitizers, and the fuzzers of its readers. Both have objects of their own, which clang compiles.

SANITIZER_CC ?= clang
# The last flag allows a null pointer plus zero, which is the end of an empty vector.
ADDRESS_FLAGS := -O1 -gline-tables-only -fsanitize=address,undefined -fno-delete-null-pointer-checks
# Only what reads input tells the fuzzer of its progress.
build/address/frontend/%.o build/address/ir/%.o build/address/driver/%.o build/address/backend/native/%.o: \
    COVERAGE_FLAGS := -fsanitize=fuzzer-no-link

build/address/%.o: %.c
	@mkdir -p $(@D)
	$(call step,compile)
	$(SANITIZER_CC) $(LANGUAGE) $(ADDRESS_FLAGS) $(COVERAGE_FLAGS) -MMD -MP -c $< -o $@

build/address/libpencil.a: $(OBJECTS:build/%=build/address/%) $(EMBEDDED_OBJECTS)
	@rm -f $@
	$(call step,archive)
	$(AR) qcs $@ $^

build/address/pencil: build/address/driver/main.o build/address/libpencil.a
	$(call step,link)
	$(SANITIZER_CC) $(ADDRESS_FLAGS) $^ $(LIBRARIES) -o $@

build/address/fuzz-package: WRAPPED := open_cache make_folder write_whole_file remove_folder stamp_write
build/address/fuzz-%: build/address/tests/readers/targets/%.o build/address/tests/readers/targets/common.o \
    build/address/libpencil.a
	$(call step,link)
	$(SANITIZER_CC) $(ADDRESS_FLAGS) -fsanitize=fuzzer $(WRAPPED:%=-Wl,--wrap=%) $^ $(LIBRARIES) -o $@

build/thread/%.o: %.c
	@mkdir -p $(@D)
	$(call step,compile)
	$(SANITIZER_CC) $(LANGUAGE) -O1 -gline-tables-only -fsanitize=thread -MMD -MP -c $< -o $@

build/thread/pencil: $(SOURCES:%.c=build/thread/%.o) $(EMBEDDED_OBJECTS)
	$(call step,link)
	$(SANITIZER_CC) -fsanitize=thread $^ $(LIBRARIES) -o $@

.PHONY: fuzz-readers test-address test-thread

test-address:
	@tools/setup sanitizers
	@PENCIL_UNDER_TEST=build/address/pencil UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 tests/run $(TESTS)

test-thread:
	@tools/setup sanitizers
	@PENCIL_UNDER_TEST=build/thread/pencil tests/run $(or $(TESTS),programs/ driver/commands/output driver/faults driver/views/views)

fuzz-readers:
	@tools/setup sanitizers
	@tests/fuzz-readers --seconds $(FUZZ_SECONDS)

-include $(SOURCES:%.c=build/address/%.d) $(SOURCES:%.c=build/thread/%.d)
-include $(wildcard build/address/tests/readers/targets/*.d)
