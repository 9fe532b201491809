# The same source on SimGrid's simulated MPI. SMPI loads the program once per rank and looks up
# its main, so its symbols stay visible.

SMPICC ?= smpicc

.PHONY: simgrid
simgrid: ## build the engine for the simulator, as parexp-smpi
	@command -v $(SMPICC) >/dev/null || \
		{ echo "$(SMPICC) is missing: install SimGrid (Debian: libsimgrid-dev)" >&2; exit 2; }
	$(MAKE) $(BUILD)/simgrid/parexp-smpi BUILD=$(BUILD)/simgrid MPICC=$(SMPICC) VISIBILITY=default \
		SIMULATED=yes CPPFLAGS='$(CPPFLAGS) -DPX_SIMULATED' LDFLAGS='$(LDFLAGS) -Wl,-Bsymbolic'
	@cmp -s $(BUILD)/simgrid/parexp-smpi $(BUILD)/parexp-smpi || \
		{ rm -rf $(BUILD)/simulated-costs && install $(BUILD)/simgrid/parexp-smpi $(BUILD)/parexp-smpi; }

ifdef SIMULATED
# The engine's own logic is charged by the basic block. The arithmetic and the libraries are charged by
# the call, through the wrappers of simulate/. What reads the host's clock or writes records is in no
# sample, and would make launches differ.
UNCOUNTED := arith/field/% arith/group/% arith/lanes/% bench/simulate/% cli/% io/% base/clock.o \
	base/cancel.o base/special.o $(addprefix bench/,environment.o libraries/gmp.o libraries/openssl% \
	libraries/secp256k1.o libraries/sha256.o)
COUNTED := $(filter-out $(addprefix $(BUILD)/obj/,$(UNCOUNTED)),$(OBJECTS)) \
	$(addprefix $(BUILD)/obj/arith/group/,observed.o adder.o)
$(COUNTED): private ENGINE_CFLAGS += -fsanitize-coverage=trace-pc
# The linker can wrap only the calls that the compiler has left between files.
$(OBJECTS): private ENGINE_CFLAGS += -fno-lto
# SMPI copies the program for each rank, and nine tenths of it would be debugging information.
$(OBJECTS): private ENGINE_CFLAGS += -g0
$(COUNTED): scripts/make/simgrid.mk

$(BUILD)/parexp-smpi: $(OBJECTS)
	@echo "  ld $@"
	@$(MPICC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(PEER_LIBS) $(ENGINE_LIBS) \
		$$(nm $(filter $(BUILD)/obj/bench/simulate/%,$^) | sed -n 's/.* T __wrap_/-Wl,--wrap=/p')
endif
