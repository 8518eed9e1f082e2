# make              the library, the kiln command and the examples, under build/
# make bench        the benchmark; BENCH holds its arguments
# make peers        the benchmark beside NumPy, SciPy, PyTorch, JAX and OpenCV; PEERS holds arguments
# make/checks.mk has the tests and linters, and make/install.mk the installs and packages.
# WERROR=1 makes warnings errors. ISAS=avx2, say, builds faster, for that instruction set alone.

BUILD ?= build
CFLAGS ?= -O2 -g1
OBJCOPY ?= objcopy
PKG_CONFIG ?= pkg-config
VERSION := $(shell sed -n 's/^.define KILN_VERSION "\(.*\)"/\1/p' include/kiln/types.h)
SONAME := libkiln.so.$(firstword $(subst ., ,$(VERSION)))

PACKAGES := OpenCL clblast clFFT openblas lapacke sleef libxxhash
PACKAGE_FLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES) libpng))
LIBRARIES := $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -fopenmp -pthread -lm
COMMAND_LIBRARIES := $(shell $(PKG_CONFIG) --libs libpng jansson expat) -lcsv -fopenmp -lm
TEST_LIBRARIES = $(shell $(PKG_CONFIG) --libs check) $(COMMAND_LIBRARIES) \
	$(foreach name,malloc calloc realloc strdup posix_memalign mmap,-Xlinker --wrap=$(name))

# Clang would also warn of each loop that it chooses not to unroll or vectorise as a pragma hints.
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2 \
	-Wno-missing-field-initializers -Wno-pass-failed $(if $(WERROR),-Werror)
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
EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(wildcard examples/*.c))

.PHONY: all bench peers clean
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
		$^ $(LIBRARIES) -o $@.$(VERSION)
	ln -sf $(@F).$(VERSION) $(@D)/$(SONAME)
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

$(BUILD)/%-python/ready:
	python3 -m venv $(@D)
	$(@D)/bin/pip install -q $(PYTHON_PACKAGES_$*)
	touch $@
PYTHON_PACKAGES_peers := jax numpy opencv-python-headless pyfftw scipy torch

bench: $(BUILD)/bin/kiln
	$< bench $(BENCH)

# PEERS_PYTHON names an interpreter that has the peers already.
peers: $(BUILD)/bin/kiln $(if $(PEERS_PYTHON),,$(BUILD)/peers-python/ready)
	$(or $(PEERS_PYTHON),$(BUILD)/peers-python/bin/python) -m bench.peers --kiln $< $(PEERS)

include make/checks.mk make/install.mk

-include $(call find,$(BUILD)/objects,*.d)

clean:
	rm -rf $(BUILD)
