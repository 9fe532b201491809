# The C tests: one cmocka program per test_*.c under tests/c. The other files there are helpers.

TEST_SOURCES := $(sort $(shell find tests/c -name '*.c' 2>/dev/null))
TEST_OBJECTS := $(TEST_SOURCES:tests/c/%.c=$(BUILD)/tests/%.o)
TEST_MAINS := $(foreach object,$(TEST_OBJECTS),$(if $(filter test_%,$(notdir $(object))),$(object)))
C_TESTS := $(addprefix $(BUILD)/tests/,$(basename $(notdir $(TEST_MAINS))))
THREAD_TESTS := $(filter $(BUILD)/tests/test_threads_%,$(C_TESTS))
TEST_HELPERS := $(filter-out $(TEST_MAINS) %/pretend.o,$(TEST_OBJECTS))
TEST_INCLUDES := -Itests/c -Itests/c/support
# A command to put before each test program, such as an emulator.
TEST_RUNNER ?=

.SECONDARY: $(TEST_OBJECTS)
$(BUILD)/tests/%.o: tests/c/%.c $(BUILD)/flags | generated
	@mkdir -p $(@D)
	@echo "  cc $<"
	@$(COMPILE) $(TEST_INCLUDES) -c $< -o $@

$(BUILD)/tests/libhelpers.a: $(TEST_HELPERS)
	@mkdir -p $(@D)
	@rm -f $@
	@$(AR) qcs $@ $^

$(foreach main,$(TEST_MAINS),$(eval $(BUILD)/tests/$(basename $(notdir $(main))): $(main)))
$(C_TESTS): $(BUILD)/tests/libhelpers.a $(BUILD)/libengine.a
	@$(MPICC) $(CFLAGS) $(LDFLAGS) $(WRAPS) -o $@ $(filter %.o,$^) $(filter %.a,$^) -lcmocka $(PEER_LIBS) $(ENGINE_LIBS)

# These run on the made-up machine of pretend.c, alone and then from Python on several ranks.
ON_RANKS := $(BUILD)/tests/test_sequences $(BUILD)/tests/test_laws
PRETENDING := $(ON_RANKS) $(addprefix $(BUILD)/tests/,test_short_of_memory test_tables)
$(PRETENDING): $(BUILD)/tests/pretend.o
$(PRETENDING): private WRAPS = $$(nm $(BUILD)/tests/pretend.o | sed -n 's/.* T __wrap_/-Wl,--wrap=/p')
test-python: $(ON_RANKS)

# The IFMA kernels on portable vector operations. Linked first, they replace the engine's own.
TWINS := $(patsubst src/engine/%.c,$(BUILD)/twin/%.o,$(wildcard src/engine/arith/*/*/ifma/*.c))
$(BUILD)/tests/test_ifma_twin: $(TWINS)
$(BUILD)/tests/arith/field/test_ifma_twin.o: private ENGINE_CFLAGS += -Wno-psabi
$(BUILD)/twin/%.o: src/engine/%.c $(BUILD)/flags | generated
	@mkdir -p $(@D)
	@$(COMPILE) -DPX_IFMA_TWIN -Wno-psabi -c $< -o $@

# The floating-point kernels under the loosest flags, in the same way. A sanitized build has no
# optimiser to provoke, and keeps the engine's own.
LOOSE_SOURCES := $(filter src/engine/arith/field/x86_64/fold/%,$(SOURCES))
LOOSE := $(if $(findstring PX_SANITIZED,$(CFLAGS)),,$(LOOSE_SOURCES:src/engine/%.c=$(BUILD)/loose/%.o))
$(BUILD)/tests/test_fast_math: $(LOOSE)
$(BUILD)/loose/%.o: src/engine/%.c $(BUILD)/flags | generated
	@mkdir -p $(@D)
	@$(COMPILE) -g0 -ffast-math -ffp-contract=fast -fno-finite-math-only -c $< -o $@

test-objects: $(TEST_OBJECTS)

.PHONY: test-c test-threads test-asan test-tsan coverage $(C_TESTS:=.run)
$(C_TESTS:=.run): %.run: %
	$(TEST_RUNNER) $<

test-c: $(C_TESTS:=.run) ## run the C tests
test-threads: $(THREAD_TESTS:=.run)

test-asan: ## run the C tests under ASan and UBSan
	$(MAKE) test-c BUILD=$(BUILD)/asan \
		CFLAGS='-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -DPX_SANITIZED'

test-tsan: ## run the threaded C tests under ThreadSanitizer
	$(MAKE) test-threads BUILD=$(BUILD)/tsan CFLAGS='-O1 -g1 -fsanitize=thread -DPX_SANITIZED' \
		TEST_RUNNER='setarch -R'

COVERED := $(BUILD)/coverage
coverage: ## print the lines between parexp.h and the kernels that the tests leave out
	rm -f $$(find $(COVERED) -name '*.gcda' 2>/dev/null)
	$(MAKE) test-c test-python BUILD=$(COVERED) PYTEST_ARGS='tests/library tests/engine tests/cli' \
		CFLAGS='-O2 --coverage -fprofile-exclude-files=arith -fprofile-update=atomic'
	gcov -t $$(find $(addprefix $(COVERED)/obj/,api ops ranks tune) -name '*.gcda') | awk -F: ' \
		$$3 == "Source" { file = $$4 } \
		file ~ /\.c$$/ && $$1 !~ /-/ && $$2 ~ /[0-9]/ { all++ } \
		file ~ /\.c$$/ && $$1 ~ /#/ { missed++; print file ":" $$2 + 0 } \
		END { print missed " of " all " lines were not run" }'

-include $(TEST_OBJECTS:.o=.d) $(TWINS:.o=.d) $(LOOSE:.o=.d)
