# From a fresh machine to a plot, or to passing tests.
#
# The Makefile looks for libraries when it is read, so what follows an installation runs in a new
# make. That one uses every core, unless -j was given.

PARALLEL = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc 2>/dev/null || echo 2))
SETUP = $(foreach name,MPICC CPPFLAGS LDFLAGS VENV,$(name)=$(call quote,$($(name)))) scripts/setup
# Python may run make itself, which must not look for this one's job server.
IN_VENV = MAKEFLAGS= PAREXP_BUILD=$(call quote,$(abspath $(BUILD))) $(VENV)/bin
RUN_SWEEP ?= jobs/sweeps/default.toml
ifndef RUN_OUT
RUN_OUT := results/run-$(shell date +%Y%m%d-%H%M%S)
endif

# $(call step,NAME,LABEL) goes before a command, whose output it keeps in $(BUILD)/logs/NAME.log.
step = V=$(call quote,$(V)) scripts/make/step $(BUILD)/logs/$(1).log $(call quote,$(2))
LINK_ENGINE = ln -sf $(call quote,$(abspath $(BUILD))/parexp-mpi) $(VENV)/bin/parexp-mpi

.PHONY: setup run tutorial test test-sanitized test-python usual-peers
setup: ## install what is missing, build, and make .venv with the commands parexp and parexp-mpi
	@$(SETUP)
	@$(MAKE) $(PARALLEL) all
	@$(LINK_ENGINE)

usual-peers:
	@+$(call try_peers,ipp crypto_mb)

run: ## measure this machine for a minute, and write tables and plots under results/
	@$(call step,setup,Installing what is missing) env $(SETUP) run
	@$(call step,build,Building the engine) $(MAKE) $(PARALLEL) all
	@$(LINK_ENGINE)
	@$(call step,peers,Fetching the libraries to race) $(MAKE) $(PARALLEL) usual-peers
	@$(call step,sweep,Measuring) env $(IN_VENV)/parexp sweep $(call quote,$(RUN_SWEEP)) --out $(call quote,$(RUN_OUT))
	@$(call step,report,Drawing the report) env $(IN_VENV)/parexp report $(call quote,$(RUN_OUT))
	@echo && cat $(call quote,$(RUN_OUT)/report/findings.txt)
	@printf 'The figures and tables are in %s\n\n' $(call quote,$(RUN_OUT)/report/report.html)
	@printf '%s\n' 'Next, follow docs/tutorial.md to race a method of your own, or try these:' \
		$(call quote,  . $(VENV)/bin/activate) \
		'  parexp advise modexp --bits 3072 --seconds 3    # do more cores pay at your size?' \
		'  parexp reproduce --quick --out results/papers   # five papers, claim by claim'

tutorial: setup ## run the tutorial on a quiet machine, and replace the outputs and the figure that it shows
	$(IN_VENV)/python scripts/docs/walkthrough.py docs/tutorial.md --write

# A user's contender. These flags find a GMP that scripts/setup has unpacked without root.
%.so: %.c
	$(CC) $(strip $(CFLAGS) $(CPPFLAGS) -Isrc/engine -shared -fPIC $< $(LDFLAGS)) -lgmp -lm -o $@

test: ## install what the tests need, and run them all
	@$(call step,setup,Installing what is missing) env $(SETUP) test
	@$(call step,test-c,Building and running the C tests) $(MAKE) $(PARALLEL) --output-sync=target \
		all test-c $$(command -v smpicc >/dev/null && echo simgrid)
	@$(LINK_ENGINE)
	@$(call step,peers,Fetching the libraries to race) $(MAKE) $(PARALLEL) usual-peers
	@$(call step,test-python,Running the Python tests) $(MAKE) --no-print-directory test-python

# Sanitizers make compilers warn of what cannot happen, so their builds never take WERROR.
test-sanitized: ## run the C tests again under ASan, UBSan and ThreadSanitizer; needs `make test` once
	@$(call step,test-sanitized,Running the C tests under the sanitizers) $(MAKE) $(PARALLEL) --output-sync=target \
		test-asan test-tsan WERROR=

# Many tests wait for Slurm or a launcher, so three workers keep two cores busy.
test-python: all ## run the Python tests; PYTEST_ARGS chooses some
	$(IN_VENV)/python -m compileall -q src/parexp
	$(IN_VENV)/python -m pytest -n 3 --dist worksteal $(PYTEST_ARGS)
