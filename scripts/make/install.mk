# Installing the program, the library, its headers, a pkg-config file and the optional libraries
# that were built. Honours DESTDIR.

BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
VERSION = $(shell sed -n 's/.*define PX_VERSION "\(.*\)"/\1/p' src/engine/base/limits.h)
BUILT_PEERS = $(wildcard $(PEERS:%=$(PEER_DIR)/%.so))

# $(call absolute,PATH) for the shell. A leading ~ is the home folder, whichever shell started make.
absolute = "$$(realpath -ms -- $(if $(filter ~/%,$(firstword $(1))),"$$HOME"$(call quote,$(patsubst ~%,%,$(1))),$(call quote,$(1))))"
staged = $(call quote,$(DESTDIR))$(call absolute,$(1))

.PHONY: install uninstall test-install
install: $(BUILD)/parexp-mpi $(BUILD)/libparexp.so ## install the program, library, header and pkg-config file under PREFIX
	@install -d $(call staged,$(BINDIR)) $(call staged,$(LIBDIR))/pkgconfig $(call staged,$(INCLUDEDIR))
	@install -v -m 755 $(BUILD)/parexp-mpi $(call staged,$(BINDIR))
	@install -v -m 755 $(BUILD)/libparexp.so $(call staged,$(LIBDIR))
	@install -v -m 644 src/engine/parexp.h src/engine/parexp_contender.h $(call staged,$(INCLUDEDIR))
	@$(if $(BUILT_PEERS),install -v -D -m 755 -t $(call staged,$(LIBDIR))/parexp/peers $(BUILT_PEERS))
	@printf '%s\n' libdir=$(call absolute,$(LIBDIR)) includedir=$(call absolute,$(INCLUDEDIR)) '' \
		'Name: parexp' \
		'Description: Modular exponentiation and elliptic-curve kP split across processors' \
		'Version: $(VERSION)' \
		'Cflags: "-I$${includedir}"' \
		'Libs: "-L$${libdir}" "-Wl,-rpath,$${libdir}" -lparexp -lgmp' | \
		install -v -m 644 /dev/stdin $(call staged,$(LIBDIR))/pkgconfig/parexp.pc

uninstall: ## remove what `make install` put under PREFIX
	@rm -fv $(call staged,$(BINDIR))/parexp-mpi $(call staged,$(INCLUDEDIR))/parexp.h \
		$(call staged,$(INCLUDEDIR))/parexp_contender.h \
		$(call staged,$(LIBDIR))/libparexp.so $(call staged,$(LIBDIR))/pkgconfig/parexp.pc \
		$(foreach peer,$(PEERS),$(call staged,$(LIBDIR))/parexp/peers/$(peer).so)

test-install: setup ## follow the README in a fresh clone, and try each way of installing with pip (needs a package index)
	BUILD=$(BUILD) VENV=$(VENV) scripts/checks/test-install $(ROUTES)
