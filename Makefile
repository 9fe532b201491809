# `make` needs a C compiler, mpicc and GMP, and no network. `make help` lists the other targets.

MPICC ?= mpicc
CFLAGS ?= -O2 -g
PREFIX ?= /usr/local
BUILD ?= build
VENV ?= .venv

.PHONY: all clean help
.DELETE_ON_ERROR:
all: $(BUILD)/parexp-mpi $(BUILD)/libparexp.so ## build the engine and its library

FIRST := scripts/make/deps.mk scripts/make/engine.mk
include $(FIRST) $(filter-out $(FIRST),$(wildcard scripts/make/*.mk))

clean: ## remove what was built
	rm -rf $(BUILD)

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile scripts/make/*.mk | sort | expand -t 16
