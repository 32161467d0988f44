# The demo, tests, benchmarks and static checks.
.PHONY: demo unit-tests tsan check check-apps check-mpis check-sanitize bench format lint

PYTHON = /usr/bin/python3
RUN_TESTS = RANKWISE_BUILD=$(abspath $(BUILD)) $(PYTHON) -B tests/run

$(BUILD)/examples/%: share/examples/%.c
	@test -n "$(MPICC)" || { echo "configure found no MPI: run 'make distclean', then 'make deps'" >&2; exit 1; }
	@mkdir -p $(@D)
	$(MPICC) -O2 -g $< -o $@

demo: all $(BUILD)/examples/ring
	@share/examples/demo $(BUILD)

# One program for each file.
UNIT_TESTS = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
UNIT_SUPPORT = $(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c)) tests/support/made_trace.c
$(BUILD)/objects/tests/%.o: WARNINGS = -Wall -Wextra
$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/objects/%.o $(call objects,$(UNIT_SUPPORT)) $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBS) $$(pkg-config --libs check) -o $@
unit-tests: $(UNIT_TESTS)

tsan:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/tsan RECORDER=$(BUILD)/tsan/librankwise.so \
		EXTRA_FLAGS=-fsanitize=thread $(BUILD)/tsan/librankwise.so

SUITES = unit cli mpi
check: all unit-tests tsan $(BUILD)/examples/ring
	@$(RUN_TESTS) $(SUITES)

check-apps: all
	@$(RUN_TESTS) apps

check-mpis: all tsan $(BUILD)/examples/ring
	@RANKWISE_TEST_MPIS=openmpi5,mpich5,mpich5-abi,intel $(RUN_TESTS) mpi

# Each is a module in tests/bench.
BENCHMARKS = $(basename $(notdir $(wildcard tests/bench/bench_*.py)))
STENCIL_MAKER = $(BUILD)/tests/bench/make_stencil
$(STENCIL_MAKER): $(call objects,tests/bench/make_stencil.c tests/support/made_trace.c) $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBS) -o $@
bench: all $(BUILD)/examples/ring $(STENCIL_MAKER)
	@cd tests && for name in $(BENCHMARKS); do \
		RANKWISE_BUILD=$(abspath $(BUILD)) $(PYTHON) -B -m bench.$$name || exit; done

SANITIZE = -fsanitize=address,undefined -fno-sanitize-recover=all
check-sanitize:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/sanitize EXTRA_FLAGS="$(SANITIZE)" SUITES="unit cli" check

C_FILES = $(shell find lib tools tests share -name '*.[ch]' -o -name '*.cpp')
SOURCES = $(wildcard lib/*/*.c) $(sort $(COMMAND_SOURCES) $(AGENT_SOURCES))
SHELL_FILES = $(shell grep -rlIE '^.!/(usr/)?bin/(env )?(ba)?sh' .ci share tests) share/completions/rankwise
MPI_INCLUDES = $(patsubst -I%,-isystem %,$(shell $(MPICC) --showme:compile))

format:
	clang-format -i $(C_FILES)

lint:
	clang-format --dry-run --Werror $(C_FILES)
	shellcheck $(SHELL_FILES)
	$(CC) $(SOURCE_FLAGS) $(WARNINGS) -Werror -fsyntax-only $(SOURCES)
	printf '%s\n' $(filter %.c,$(C_FILES)) | \
		xargs -P "$$(nproc)" -I FILE clang-tidy --quiet FILE -- $(SOURCE_FLAGS) $(MPI_INCLUDES) -fno-caret-diagnostics
