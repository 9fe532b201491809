# Installing the program, the library, its headers, its files for pkg-config and CMake, and the
# optional libraries that were built. Honours DESTDIR.

BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
JOBSDIR := $(BINDIR)/../share/parexp/jobs
JOBS := $(notdir $(wildcard jobs/*.sbatch)) health-check survey-each-node site.toml lib/launch.sh
VERSION = $(shell sed -n 's/.*define PX_VERSION "\(.*\)"/\1/p' src/engine/base/limits.h)
CMAKE_FILES := parexpConfig.cmake parexpConfigVersion.cmake
BUILT_PEERS = $(wildcard $(PEERS:%=$(PEER_DIR)/%.so))

# $(call absolute,PATH) for the shell. A leading ~ is the home folder, whichever shell started make.
absolute = "$$(realpath -ms -- $(if $(filter ~/%,$(firstword $(1))),"$$HOME"$(call quote,$(patsubst ~%,%,$(1))),$(call quote,$(1))))"
staged = $(call quote,$(DESTDIR))$(call absolute,$(1))

.PHONY: install install-cmake install-jobs uninstall test-install
install: $(BUILD)/parexp-mpi $(BUILD)/$(SONAME) install-cmake install-jobs ## install the program, library, headers, package files and job scripts under PREFIX
	@install -d $(call staged,$(BINDIR)) $(call staged,$(LIBDIR))/pkgconfig $(call staged,$(INCLUDEDIR))
	@install -v -m 755 $(BUILD)/parexp-mpi $(call staged,$(BINDIR))
	@install -v -m 755 $(BUILD)/$(SONAME) $(call staged,$(LIBDIR))
	@ln -sfv $(SONAME) $(call staged,$(LIBDIR))/libparexp.so
	@install -v -m 644 $(wildcard src/engine/parexp*.h) $(call staged,$(INCLUDEDIR))
	@$(if $(BUILT_PEERS),install -v -D -m 755 -t $(call staged,$(LIBDIR))/parexp/peers $(BUILT_PEERS))
	@printf '%s\n' libdir=$(call absolute,$(LIBDIR)) includedir=$(call absolute,$(INCLUDEDIR)) '' \
		'Name: parexp' \
		'Description: Modular exponentiation and elliptic-curve kP split across processors' \
		'Version: $(VERSION)' \
		'Cflags: "-I$${includedir}"' \
		'Libs: "-L$${libdir}" "-Wl,-rpath,$${libdir}" -lparexp -lgmp' | \
		install -v -m 644 /dev/stdin $(call staged,$(LIBDIR))/pkgconfig/parexp.pc

# These name no absolute path, so that they serve in a wheel too.
install-cmake:
	@headers=$$(realpath -ms --relative-to=$(call absolute,$(LIBDIR)) $(call absolute,$(INCLUDEDIR))) && \
	for file in $(CMAKE_FILES); do \
		sed "s|@VERSION@|$(VERSION)|; s|@SONAME@|$(SONAME)|; s|@INCLUDEDIR@|$$headers|" scripts/make/$$file.in | \
			install -v -D -m 644 /dev/stdin $(call staged,$(LIBDIR))/cmake/parexp/$$file || exit; \
	done

# The job scripts find each other from the program's place.
install-jobs:
	@for file in $(JOBS); do install -v -D -m 755 jobs/$$file $(call staged,$(JOBSDIR))/$$file || exit; done

uninstall: ## remove what `make install` put under PREFIX
	@rm -fv $(call staged,$(BINDIR))/parexp-mpi $(call staged,$(INCLUDEDIR))/parexp.h \
		$(call staged,$(INCLUDEDIR))/parexp_contender.h $(call staged,$(INCLUDEDIR))/parexp_split.h \
		$(foreach file,libparexp.so $(SONAME) pkgconfig/parexp.pc $(CMAKE_FILES:%=cmake/parexp/%),$(call staged,$(LIBDIR))/$(file)) \
		$(foreach file,$(JOBS),$(call staged,$(JOBSDIR))/$(file)) \
		$(foreach peer,$(PEERS),$(call staged,$(LIBDIR))/parexp/peers/$(peer).so)

test-install: setup ## follow the README in a fresh clone, and try each way of installing with pip (needs a package index)
	BUILD=$(BUILD) VENV=$(VENV) scripts/checks/test-install $(ROUTES)
