# The engine: sources, flags, optional libraries and the three things that are linked.

# A folder named x86_64 is compiled only for that processor.
FOR_THIS_CPU := $(if $(shell $(MPICC) $(CFLAGS) -dM -E -x c /dev/null 2>&1 | grep -w __x86_64__),,-not -path '*/x86_64/*')
SOURCES := $(sort $(shell find src/engine -name '*.c' -not -path '*/libraries/optional/*' $(FOR_THIS_CPU) \
	$(if $(SIMULATED),,-not -path '*/simulate/*')))
OBJECTS := $(SOURCES:src/engine/%.c=$(BUILD)/obj/%.o)
CLI_OBJECTS := $(filter $(BUILD)/obj/cli/%,$(OBJECTS))
# The shared library computes; it does not measure, and so needs no rival library. Nor does it print.
LIBRARY_OBJECTS := $(filter-out $(addprefix $(BUILD)/obj/,cli/% bench/% survey/% io/record/% io/console.o io/output.o),$(OBJECTS))

# $(call links,HEADER,LIBRARY) is "yes" if a program that uses both can be built.
links = $(shell echo 'int main(void) { return 0; }' | $(MPICC) $(CPPFLAGS) $(CFLAGS) -include $(1) \
	-x c - -o /dev/null $(LDFLAGS) $(2) >/dev/null 2>&1 && echo yes)

# OPENSSL=no or SECP256K1=no leaves a library out.
ifndef OPENSSL
OPENSSL := $(call links,openssl/ec.h,-lcrypto)
endif
ifndef SECP256K1
SECP256K1 := $(call links,secp256k1.h,-lsecp256k1)
endif
PEER_FLAGS := $(if $(filter yes,$(OPENSSL)),-DPX_HAVE_OPENSSL) $(if $(filter yes,$(SECP256K1)),-DPX_HAVE_SECP256K1)
PEER_LIBS := -ldl $(if $(filter yes,$(OPENSSL)),-lcrypto) $(if $(filter yes,$(SECP256K1)),-lsecp256k1)

VISIBILITY := hidden
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(if $(WERROR),-Werror)
ENGINE_CPPFLAGS := -D_GNU_SOURCE -Isrc/engine -I$(BUILD)/include $(PEER_FLAGS) $(CPPFLAGS)
# The engine uses NaN and infinity, which -ffast-math and the Intel compiler assume away.
ENGINE_CFLAGS := -std=c11 -pthread -fPIC -fvisibility=$(VISIBILITY) $(WARNINGS) $(CFLAGS) -fno-finite-math-only
ENGINE_LIBS := -lgmp -lm -pthread $(LDLIBS)
COMPILE = $(MPICC) $(ENGINE_CPPFLAGS) $(ENGINE_CFLAGS) -MMD -MP

# $(call update,FILE,TEXT) rewrites the file only when the text has changed.
quote = '$(subst ','\'',$(1))'
update = mkdir -p $(dir $(1)) && printf '%b\n' $(call quote,$(2)) > $(1).new && \
	{ cmp -s $(1).new $(1) && rm $(1).new || mv $(1).new $(1); }

.PHONY: FORCE generated
$(BUILD)/flags: FORCE
	@$(call update,$@,$(COMPILE) $(LDFLAGS) $(shell $(MPICC) -show 2>/dev/null))

ifndef COMMIT
COMMIT := $(or $(if $(wildcard .git),$(shell git describe --always --dirty --abbrev=12 --exclude '*' 2>/dev/null)),unknown)
endif
HASH := \#
$(BUILD)/include/build_info.h: FORCE
	@$(call update,$@,$(HASH)define PX_COMMIT "$(COMMIT)"\n$(HASH)define PX_CFLAGS "$(subst ",,$(CFLAGS))")

# A fragment that generates a header adds it to the prerequisites of `generated`.
generated: $(BUILD)/include/build_info.h $(BUILD)/include/recorder_py.h

$(BUILD)/include/recorder_py.h: src/engine/bench/split/recorder.py
	@mkdir -p $(@D) && od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' > $@

$(BUILD)/obj/%.o: src/engine/%.c $(BUILD)/flags | generated
	@mkdir -p $(@D)
	@echo "  cc $<"
	@$(COMPILE) -c $< -o $@

$(BUILD)/libengine.a: $(filter-out $(BUILD)/obj/cli/main.o,$(OBJECTS))
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/parexp-mpi: $(CLI_OBJECTS) $(BUILD)/libengine.a
	$(MPICC) $(CFLAGS) $(LDFLAGS) -o $@ $(BUILD)/obj/cli/main.o $(BUILD)/libengine.a $(PEER_LIBS) $(ENGINE_LIBS)

# Its number rises when a program that is built already would no longer run. paths.py has it too.
SONAME := libparexp.so.0
$(BUILD)/libparexp.so: $(BUILD)/$(SONAME)
	@ln -sf $(SONAME) $@

$(BUILD)/$(SONAME): $(LIBRARY_OBJECTS)
	@echo "  ld $@"
	@$(MPICC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME) -o $@ $^ $(ENGINE_LIBS)

-include $(OBJECTS:.o=.d)
