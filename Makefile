CFLAGS ?= -O2 -g
LANGUAGE := -std=c17 -D_GNU_SOURCE -I.
WARNINGS := -Wall -Wextra -Werror
LIBRARIES := -lmd -lZydis -lz -lm -pthread

# tools/setup puts the SDK here when the machine has none.
export PATH := $(CURDIR)/.dotnet/lib/dotnet:$(PATH)

# `$(call step,VERB)` in a recipe prints one short line, which names the target or else a second argument.
# With V=1, Make prints the commands instead. With -s it prints neither.
ifneq ($(V),1)
.SILENT:
ifeq ($(findstring s,$(firstword -$(MAKEFLAGS))),)
step = printf '%-8s%s\n' $1 "$(or $2,$@)"
endif
endif

.PHONY: all demo test fuzz sweep lint lint-format lint-scripts format clean
.DELETE_ON_ERROR:
.SECONDARY:

all: build/pencil

# A second Make builds, because nothing may start before setup has finished.
demo:
	@tools/setup build
	@$(MAKE) --no-print-directory -j$$(nproc) build/examples/primes
	$(call step,run,build/examples/primes)
	build/examples/primes

test:
	@tools/setup test
	@tests/run

FUZZ_SECONDS ?= 60
fuzz: build/pencil
	@tests/fuzz --seconds $(FUZZ_SECONDS)

sweep: build/tools/sweep build/examples/primes.dll
	@$^ $(ASSEMBLIES)

clean:
	$(call step,remove,build)
	rm -rf build

# The compiler. All but main goes in a library, which the unit tests link too.

SOURCES := $(sort $(shell find base ir frontend opt backend driver -name '*.c'))
OBJECTS := $(filter-out build/driver/main.o,$(SOURCES:%.c=build/%.o))

# Each name in EMBEDDED is a file that pencil carries, as `embedded_NAME`. It is the one prerequisite of its object.
EMBEDDED := stubs
include $(wildcard runtime/rules.mk runtime/*/rules.mk driver/rules.mk) late/rules.mk
EMBEDDED_OBJECTS := $(EMBEDDED:%=build/embedded/%.o)

build/pencil: build/driver/main.o build/libpencil.a
build/tools/sweep: build/tools/sweep.o build/libpencil.a
build/pencil build/tools/sweep:
	$(call step,link)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

build/libpencil.a: $(OBJECTS) $(EMBEDDED_OBJECTS)
	@rm -f $@
	$(call step,archive)
	$(AR) qcs $@ $^

build/%.o: %.c
	@mkdir -p $(@D)
	$(call step,compile)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -MMD -MP -c $< -o $@

build/embedded/stubs.o: build/pencil-stubs.dll
$(EMBEDDED_OBJECTS): build/embedded/%.o: tools/embed.S
	@mkdir -p $(@D)
	$(call step,embed)
	$(CC) -DNAME=embedded_$* -DFILE='"$(filter-out tools/embed.S,$^)"' -c tools/embed.S -o $@

# The stubs. An alias declares members that only the real type implements (CS0626, CS0824), assigns (CS0649) or
# uses (CS0169).

# Their order decides the numbers of types in an output. It goes by file name, so that a move changes nothing.
STUB_SOURCES := $(shell find corlib-stubs -name '*.cs' -printf '%f %p\n' | LC_ALL=C sort | cut -d ' ' -f 2)

build/pencil-stubs.dll: $(STUB_SOURCES) tools/csc
	@mkdir -p $(@D)
	$(call step,csc)
	tools/csc -target:library -nullable:enable -warnaserror -nowarn:CS0169,CS0626,CS0649,CS0824 -out:$@ $(STUB_SOURCES)

# The examples.

build/examples/%.dll: examples/%.cs tools/csc
	@mkdir -p $(@D)
	$(call step,csc)
	tools/csc -nullable:enable -warnaserror -out:$@ $<

$(patsubst %.cs,build/%,$(wildcard examples/*.cs)): %: %.dll build/pencil
	$(call step,pencil)
	build/pencil build $< -o $@

include bench/rules.mk tests/nuget/rules.mk packaging/rules.mk

# The tests.

# Any other folder of tests with C in it holds inputs.
TEST_FOLDERS := $(addprefix tests/,$(sort $(dir $(SOURCES)) $(dir $(RUNTIME_SOURCES)) runtime/metal/ late/))
TEST_SOURCES := $(wildcard $(TEST_FOLDERS:%=%*.c))
UNIT_TESTS := $(patsubst %.c,build/%,$(filter %-test.c,$(TEST_SOURCES)))
TEST_SUPPORT := $(patsubst %.c,build/%.o,$(filter-out %-test.c,$(TEST_SOURCES)))

build/tests/libsupport.a: $(TEST_SUPPORT)
	@mkdir -p $(@D)
	@rm -f $@
	$(call step,archive)
	$(AR) qcs $@ $^

build/tests/driver/round-trip-test build/tests/frontend/reach/rare-members-test: | build/examples/primes.dll
$(filter-out build/tests/frontend/on-demand-test,$(UNIT_TESTS)): %: %.o build/tests/libsupport.a build/libpencil.a
	$(call step,link)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcmocka $(LIBRARIES) -o $@

include tests/frontend/rules.mk tests/readers/rules.mk

# Lint. clang-tidy looks at a file again only if that or a header has changed.

C_FILES := $(shell find abi base ir frontend opt backend driver runtime late packaging tests tools -name '*.[ch]')
PYTHON_FILES := tests/run tests/fuzz tests/fuzz-readers $(wildcard tests/harness/*.py tests/readers/*.py)
PYTHON_FILES += $(sort $(shell find tests -name '*-test.py') $(wildcard tests/random_programs/*.py))
PYTHON_FILES += bench/run $(wildcard bench/measures/*.py)

lint: lint-format lint-scripts $(patsubst %.c,build/lint/%.tidy,$(filter %.c,$(C_FILES)))

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)
	@black --quiet --line-length 120 --check --diff $(PYTHON_FILES)

format:
	@clang-format -i $(C_FILES)
	@black --quiet --line-length 120 $(PYTHON_FILES)

lint-scripts:
	@shellcheck .ci/run tools/csc tools/list-imports tools/list-lazy-imports tools/setup $(wildcard packaging/make-* packaging/*.bash)
	@for folder in tests bench; do \
	    MYPYPATH=tests:bench mypy --strict --no-error-summary --cache-dir build/lint/mypy-$$folder --scripts-are-modules \
	        $$(printf '%s\n' $(PYTHON_FILES) | grep ^$$folder/) || exit 1; \
	done

build/lint/%.tidy: %.c .clang-tidy $(filter %.h,$(C_FILES))
	@mkdir -p $(@D)
	$(call step,tidy)
	clang-tidy --quiet $< -- $(LANGUAGE) -Wall -Wextra -fno-caret-diagnostics
	@touch $@

-include $(SOURCES:%.c=build/%.d) $(TEST_SOURCES:%.c=build/%.d) build/tools/sweep.d
