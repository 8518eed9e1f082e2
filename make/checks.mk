# make test              the tests; SUITE=name runs one suite, CASE=name one case, THOROUGH=1 more of each
# make sanitize          the tests under AddressSanitizer and UndefinedBehaviorSanitizer
# make sanitize-threads  eight threads on one context, under ThreadSanitizer
# make portability       other OpenCL runtimes and three vendors' compilers; PARTS chooses among them
# make adoption          installs, packages, MPI, DLPack, Clang and Arm, as a new user meets them; PARTS too
# make lint              formatters and linters; `make format` applies the formatters
# make docs              writes the API reference and the table of ops

.PHONY: test sanitize sanitize-threads portability adoption lint format docs
CLANG_FORMAT ?= clang-format-14
CLANG_TIDY ?= clang-tidy-14

# Tests link the objects, because some reach inside: to plug in a simulated device, for one.
$(BUILD)/bin/kiln-tests: $(call objects,$(TEST_SOURCES) $(filter-out %/main.c,$(COMMAND_SOURCES))) \
		$(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) $(TEST_LIBRARIES) -o $@

$(BUILD)/bin/op-table: $(call objects,tools/op_table.c $(filter-out %/main.c,$(COMMAND_SOURCES))) \
		$(LIBRARY_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) $(COMMAND_LIBRARIES) -o $@

docs: $(BUILD)/bin/op-table
	$< >docs/ops.md
	python3 tools/reference.py docs/reference

test: all $(BUILD)/bin/kiln-tests $(BUILD)/bin/op-table
	KILN_TEST_CFLAGS="$(CFLAGS)" tools/run-tests.sh $(BUILD) "$(SUITE)" "$(CASE)"

portability: all $(BUILD)/bin/kiln-tests $(BUILD)/bin/op-table
	tools/portability.sh $(BUILD) $(PARTS)

adoption: all
	tests/adoption.sh $(BUILD) $(PARTS)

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

# ThreadSanitizer cannot see into the driver, or GCC's OpenMP, which this suite does not use.
sanitize-threads:
	$(MAKE) BUILD=$(BUILD)/threads CFLAGS="-O1 -g1 -fsanitize=thread" KERNEL_FLAGS= ISAS=baseline \
		$(BUILD)/threads/bin/kiln-tests
	OCL_ICD_VENDORS=pocl.icd TSAN_OPTIONS="ignore_noninstrumented_modules=1" \
		tools/run-tests.sh $(BUILD)/threads threads

FORMATTED = $(call find,include src host cl cpu bench tests examples tools,*.[ch]) $(call find,cl,*.cl)
TIDIED = $(LIBRARY_SOURCES) $(KERNEL_SOURCES) $(COMMAND_SOURCES) $(TEST_SOURCES) $(wildcard examples/*.c tools/*.c)
WIDEST_ISA := $(lastword $(ISAS))

# make tidy/src/core/task.c checks one file. The analyser's depth is held to what CI has time for.
tidy/%:
	$(CLANG_TIDY) --quiet $* -- $(LANGUAGE) $(WARNINGS) -fno-caret-diagnostics \
		-Xclang -analyzer-config -Xclang max-nodes=40000 \
		$(if $(filter cpu/kernels/%,$*),-DISA=$(WIDEST_ISA) $(ISA_FLAGS_$(WIDEST_ISA)))

PYTHON_PACKAGES_lint := mypy==1.18.2 ruff==0.14.0 numpy==2.2.6
LINT_BIN := $(BUILD)/lint-python/bin

lint: $(addprefix tidy/,$(TIDIED)) $(BUILD)/lint-python/ready
	$(CLANG_FORMAT) --dry-run --Werror $(FORMATTED)
	tools/check-includes.sh
	shellcheck go .ci/run packaging/bundle/kiln $(call find,tools tests pts-profile packaging,*.sh)
	$(LINT_BIN)/ruff check -q .
	$(LINT_BIN)/ruff format -q --check .
	$(LINT_BIN)/mypy --explicit-package-bases bench/peers $(call find,tools,*.py)
	MYPYPATH=bench/peers/core:bench/peers/series $(LINT_BIN)/mypy packaging/bundle

format: $(BUILD)/lint-python/ready
	$(CLANG_FORMAT) -i $(FORMATTED)
	$(LINT_BIN)/ruff format -q .
