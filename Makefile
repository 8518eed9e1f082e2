# make            the library and the kiln command, under build/
# make test       the tests; SUITE=name runs one suite, CASE=name one case, THOROUGH=1 more of each
# make sanitize   the tests under AddressSanitizer and UndefinedBehaviorSanitizer
# make lint       formatters and linters; `make format` applies the formatters
# make bench      the benchmark; BENCH holds its arguments
# make peers      the benchmark beside NumPy, SciPy, PyTorch, JAX and OpenCV; PEERS holds arguments
# make install    honours PREFIX and DESTDIR
# WERROR=1 makes warnings errors. ISAS=avx2, say, builds faster, for that instruction set alone.

BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g1
OBJCOPY ?= objcopy
CLANG_FORMAT ?= clang-format-14
CLANG_TIDY ?= clang-tidy-14
VERSION := $(shell sed -n 's/^.define KILN_VERSION "\(.*\)"/\1/p' include/kiln/types.h)
SONAME := libkiln.so.$(firstword $(subst ., ,$(VERSION)))

PACKAGES := OpenCL clblast clFFT openblas lapacke sleef libxxhash
PACKAGE_FLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES) libpng))
LIBRARIES := $(shell pkg-config --libs $(PACKAGES)) -fopenmp -pthread -lm
COMMAND_LIBRARIES := $(shell pkg-config --libs libpng jansson expat) -lcsv -fopenmp -lm
TEST_LIBRARIES = $(shell pkg-config --libs check) $(COMMAND_LIBRARIES) \
	$(foreach name,malloc calloc realloc strdup posix_memalign mmap,-Xlinker --wrap=$(name))

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2 \
	-Wno-missing-field-initializers $(if $(WERROR),-Werror)
# Nothing here changes a value: errno and floating-point traps are simply not part of the API.
LANGUAGE := -std=c11 -D_GNU_SOURCE -I. -Iinclude $(PACKAGE_FLAGS) -fopenmp \
	-ffp-contract=off -fno-math-errno -fno-trapping-math
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) -fPIC -fvisibility=hidden -MMD -MP $(CPPFLAGS) $(CFLAGS)
KERNEL_FLAGS ?= -O3

ifneq ($(filter x86_64%,$(shell $(CC) -dumpmachine)),)
ISAS ?= baseline avx2 avx512
else
ISAS ?= baseline
endif
ifeq ($(words $(ISAS)),1)
LANGUAGE += -DONLY_ISA=$(ISAS)
endif
ISA_FLAGS_avx2 := -march=x86-64-v3
ISA_FLAGS_avx512 := -march=x86-64-v4 -mprefer-vector-width=512

find = $(sort $(shell find $(1) -name '$(2)' 2>/dev/null))
objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))
KERNEL_SOURCES := $(call find,cpu/kernels,*.c)
LIBRARY_SOURCES := $(filter-out $(KERNEL_SOURCES),$(call find,src/core src/graph src/ops host cpu,*.c))
COMMAND_SOURCES := $(call find,src/cli bench,*.c)
TEST_SOURCES := $(call find,tests,*.c)
EMBEDDED := $(call find,cl,*.cl) $(call find,cl,*.h)
LIBRARY_OBJECTS := $(call objects,$(LIBRARY_SOURCES)) $(BUILD)/objects/embedded.o \
	$(foreach isa,$(ISAS),$(patsubst %.c,$(BUILD)/objects/%.$(isa).o,$(KERNEL_SOURCES)))
EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(call find,examples,*.c))

.PHONY: all test sanitize lint format bench peers install install-pts clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/bin/kiln $(BUILD)/lib/libkiln.so $(BUILD)/lib/libkiln.a $(EXAMPLES)

$(BUILD)/objects/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

define KERNEL_RULE
$(BUILD)/objects/%.$(1).o: %.c
	@mkdir -p $$(@D)
	$$(COMPILE) $$(KERNEL_FLAGS) $$(ISA_FLAGS_$(1)) -DISA=$(1) -c $$< -o $$@
endef
$(foreach isa,$(ISAS),$(eval $(call KERNEL_RULE,$(isa))))

$(BUILD)/objects/src/cli/compare/page.o: src/cli/compare/page.html bench/published/geforce-2017.csv

$(BUILD)/objects/embedded.o: $(EMBEDDED) tools/embed.sh
	@mkdir -p $(@D)
	tools/embed.sh $(EMBEDDED) >$(BUILD)/embedded.c
	$(COMPILE) -c $(BUILD)/embedded.c -o $@

# OpenMP's and the drivers' threads outlive dlclose, so the library stays loaded.
$(BUILD)/lib/libkiln.so: $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(CC) -shared $(CFLAGS) $(LDFLAGS) -Wl,-soname,$(SONAME),-z,nodelete,-Bsymbolic-functions \
		$^ $(LIBRARIES) -o $(@D)/$(SONAME)
	ln -sf $(SONAME) $@

# One object, so that internal names can be made local to it.
$(BUILD)/lib/libkiln.a: $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(CC) -r -nostdlib $^ -o $(BUILD)/objects/kiln.o
	$(OBJCOPY) --localize-hidden $(BUILD)/objects/kiln.o
	$(AR) rcs $@ $(BUILD)/objects/kiln.o

$(BUILD)/bin/kiln: $(call objects,$(COMMAND_SOURCES) src/core/output_file.c) $(BUILD)/lib/libkiln.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) $(COMMAND_LIBRARIES) -o $@

$(BUILD)/examples/%: $(BUILD)/objects/examples/%.o $(BUILD)/lib/libkiln.so
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $< -L$(BUILD)/lib -lkiln -lm -Wl,-rpath,'$$ORIGIN/../lib' -o $@

# Tests link the objects, because some reach inside: to plug in a simulated device, for one.
$(BUILD)/bin/kiln-tests: $(call objects,$(TEST_SOURCES) $(filter-out %/main.c,$(COMMAND_SOURCES))) \
		$(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) $(TEST_LIBRARIES) -o $@

test: all $(BUILD)/bin/kiln-tests
	KILN_TEST_CFLAGS="$(CFLAGS)" tools/run-tests.sh $(BUILD) "$(SUITE)" "$(CASE)"

SANITIZERS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
# Instrumented kernels are slow to compile, so only the processor's widest are.
NATIVE_ISA = $(shell $(CC) -march=native -dM -E - </dev/null | \
	awk '/__AVX2__/ { a = "avx2" } /__AVX512VL__/ { b = "avx512" } END { print b ? b : a ? a : "baseline" }')
# With PoCL alone, because other drivers leak merely by being loaded. The leak checker's
# tracking of a loaded library's thread-local storage misreads glibc's, and crashes at random.
sanitize: export OCL_ICD_VENDORS := pocl.icd
sanitize: export ASAN_OPTIONS := intercept_tls_get_addr=0
sanitize: export LSAN_OPTIONS := suppressions=$(CURDIR)/tests/leaks.supp:print_suppressions=0
sanitize:
	$(MAKE) BUILD=$(BUILD)/sanitize CFLAGS="-O1 -g1 $(SANITIZERS)" KERNEL_FLAGS= \
		ISAS=$(NATIVE_ISA) test

FORMATTED = $(call find,include src host cl cpu bench tests examples,*.[ch]) $(call find,cl,*.cl)
TIDIED = $(LIBRARY_SOURCES) $(KERNEL_SOURCES) $(COMMAND_SOURCES) $(TEST_SOURCES) $(call find,examples,*.c)
WIDEST_ISA := $(lastword $(ISAS))

# make tidy/src/core/task.c checks one file. The analyser's depth is held to what CI has time for.
tidy/%:
	$(CLANG_TIDY) --quiet $* -- $(LANGUAGE) $(WARNINGS) -fno-caret-diagnostics \
		-Xclang -analyzer-config -Xclang max-nodes=40000 \
		$(if $(filter cpu/kernels/%,$*),-DISA=$(WIDEST_ISA) $(ISA_FLAGS_$(WIDEST_ISA)))

$(BUILD)/%-python/ready:
	python3 -m venv $(@D)
	$(@D)/bin/pip install -q $(PYTHON_PACKAGES_$*)
	touch $@
PYTHON_PACKAGES_lint := mypy==1.18.2 ruff==0.14.0 numpy==2.2.6
PYTHON_PACKAGES_peers := jax numpy opencv-python-headless pyfftw scipy torch
LINT_BIN := $(BUILD)/lint-python/bin

lint: $(addprefix tidy/,$(TIDIED)) $(BUILD)/lint-python/ready
	$(CLANG_FORMAT) --dry-run --Werror $(FORMATTED)
	shellcheck go .ci/run $(call find,tools tests pts-profile,*.sh)
	$(LINT_BIN)/ruff check -q .
	$(LINT_BIN)/ruff format -q --check .
	$(LINT_BIN)/mypy --explicit-package-bases bench/peers $(wildcard tools/*.py)

format: $(BUILD)/lint-python/ready
	$(CLANG_FORMAT) -i $(FORMATTED)
	$(LINT_BIN)/ruff format -q .

bench: $(BUILD)/bin/kiln
	$< bench $(BENCH)

# PEERS_PYTHON names an interpreter that has the peers already.
peers: $(BUILD)/bin/kiln $(if $(PEERS_PYTHON),,$(BUILD)/peers-python/ready)
	$(or $(PEERS_PYTHON),$(BUILD)/peers-python/bin/python) -m bench.peers --kiln $< $(PEERS)

# The Phoronix Test Suite keeps root's files under /var/lib.
PTS_FOLDER ?= $(or $(PTS_USER_PATH_OVERRIDE),$(if $(filter 0,$(shell id -u)),/var/lib/,$(HOME)/.)phoronix-test-suite)
install-pts: $(BUILD)/bin/kiln
	pts-profile/generate.sh $< "$(PTS_FOLDER)"

install: all
	install -D -m 755 -t "$(DESTDIR)$(PREFIX)/bin" $(BUILD)/bin/kiln
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include/kiln" include/kiln/*.h
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/lib" $(BUILD)/lib/libkiln.a $(BUILD)/lib/$(SONAME)
	ln -sf $(SONAME) "$(DESTDIR)$(PREFIX)/lib/libkiln.so"
	sed 's|@PREFIX@|$(PREFIX)|; s|@VERSION@|$(VERSION)|; s|@PACKAGES@|$(PACKAGES)|' \
		tools/kiln.pc.in >$(BUILD)/kiln.pc
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/lib/pkgconfig" $(BUILD)/kiln.pc

-include $(call find,$(BUILD)/objects,*.d)

clean:
	rm -rf $(BUILD)
