# Formatters, linters, the type checker and a build in which warnings are errors.

LINTED = $(wildcard src tests scripts jobs docs analysis .ci)
C_FILES = $(sort $(shell find $(LINTED) -name '*.[ch]'))
SHELL_FILES = $(sort $(shell grep -rlIE '^\#(!.*\b(ba)?sh\b| shellcheck shell=)' $(LINTED) --exclude='*.py' --exclude='*.md'))
MPI_INCLUDES = $(patsubst -I%,-isystem %,$(filter -I%,$(shell $(MPICC) -show)))
# Paths per function. The default spends minutes in the arithmetic's loops.
ANALYSER_BUDGET = -Xclang -analyzer-config -Xclang max-nodes=20000

.PHONY: lint lint-layers lint-python lint-format lint-shell lint-tidy lint-warnings test-objects format
lint: ## install the linters and run them
	@$(SETUP) lint
	@$(MAKE) $(PARALLEL) --keep-going --output-sync=target \
		lint-layers lint-format lint-shell lint-python lint-tidy
	@$(MAKE) $(PARALLEL) lint-warnings

lint-layers:
	$(VENV)/bin/python scripts/checks/check_layers.py

lint-python:
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy

lint-format:
	@echo "clang-format"
	@clang-format --dry-run --Werror $(C_FILES)

lint-shell:
	@echo "shellcheck"
	@shellcheck --external-sources $(SHELL_FILES)

# An optional library's adapter needs that library's headers: see `make lint-peers`.
lint-tidy: $(patsubst %.c,$(BUILD)/tidy/%.ok,$(shell find $(LINTED) -name '*.c' -not -path '*/libraries/optional/*' $(FOR_THIS_CPU)))
$(BUILD)/tidy/%.ok: %.c $(filter %.h,$(C_FILES)) .clang-tidy | generated
	@echo "  clang-tidy $<"
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- -std=c11 $(ENGINE_CPPFLAGS) $(TEST_INCLUDES) $(MPI_INCLUDES) $(ANALYSER_BUDGET) >$@.log 2>&1 || \
		{ cat $@.log; exit 1; }
	@mv $@.log $@

# With WERROR set already, this is the build that the tests will use.
lint-warnings:
	@$(MAKE) --no-print-directory all test-objects WERROR=1 BUILD=$(BUILD)$(if $(WERROR),,/werror)

format: ## rewrite the C and Python files in the project's style
	clang-format -i $(C_FILES)
	$(VENV)/bin/ruff format
