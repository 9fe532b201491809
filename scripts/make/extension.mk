# The Python extension module. It is built wherever Python's headers are found, and nothing but
# the Python binding needs it.

EXTENSION := $(BUILD)/_parexp.abi3.so
EXTENSION_SOURCES := $(wildcard src/extension/*.c)
FIND_PYTHON_HEADERS = PYTHON=$(call quote,$(PYTHON)) VENV=$(call quote,$(VENV)) \
	sh scripts/make/python-headers $(MPICC) $(CPPFLAGS)

all: $(EXTENSION)

# It loads the library beside it, even if LD_LIBRARY_PATH names another.
$(EXTENSION): $(EXTENSION_SOURCES) src/extension/extension.h src/engine/parexp.h \
		src/engine/base/limits.h scripts/make/engine.mk $(BUILD)/flags | $(BUILD)/libparexp.so
	@if headers=$$($(FIND_PYTHON_HEADERS)); then \
		echo "  cc $@"; \
		$(MPICC) -Isrc/engine $(CPPFLAGS) -isystem "$$headers" $(ENGINE_CFLAGS) -shared -o $@ \
			$(EXTENSION_SOURCES) -L$(BUILD) -Wl,--disable-new-dtags,-rpath,'$$ORIGIN' $(LDFLAGS) \
			-lparexp -lgmp; \
	else \
		echo "  leaving out the Python binding: no Python.h of version 3.10 or newer was found"; \
	fi

$(BUILD)/tidy/src/extension/%.ok: private ENGINE_CPPFLAGS += -isystem "$$($(FIND_PYTHON_HEADERS))"
