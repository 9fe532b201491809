# What scripts/setup has put into .deps/ for a user without root. Read before the engine's rules.
-include .deps/config.mk

ifdef DEPS_LDFLAGS
override CPPFLAGS := $(strip $(filter-out $(DEPS_CPPFLAGS),$(CPPFLAGS)) $(DEPS_CPPFLAGS))
override LDFLAGS := $(strip $(filter-out $(DEPS_LDFLAGS),$(LDFLAGS)) $(DEPS_LDFLAGS))
endif

# An MPI that is installed later takes precedence.
ifneq ($(and $(wildcard $(DEPS_BIN:=/mpicc)),$(if $(shell command -v $(MPICC)),,missing)),)
MPICC := $(DEPS_BIN)/mpicc
export PATH := $(PATH):$(DEPS_BIN)
endif
