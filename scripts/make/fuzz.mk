# libFuzzer on the readers of numbers, request files and curve files, under ASan and UBSan.

FUZZ_SECONDS ?= 60
FUZZ := $(BUILD)/fuzz
FUZZ_CLANG := OMPI_CC=clang MPICH_CC=clang
FUZZ_CFLAGS := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -DPX_SANITIZED

.PHONY: fuzz
fuzz: ## fuzz the input readers for FUZZ_SECONDS (needs clang and libclang-rt-dev)
	$(FUZZ_CLANG) $(MAKE) $(FUZZ)/fuzz_readers BUILD=$(FUZZ) CFLAGS='$(FUZZ_CFLAGS)' FUZZING=1
	mkdir -p $(FUZZ)/corpus
	$(FUZZ)/fuzz_readers -max_total_time=$(FUZZ_SECONDS) -max_len=600 -timeout=10 \
		-dict=tests/fuzz/words.dict -artifact_prefix=$(FUZZ)/ $(FUZZ)/corpus tests/fuzz/corpus

ifdef FUZZING
# Only the readers guide the search; coverage of the arithmetic would slow and distract it.
$(BUILD)/obj/io/%.o: private ENGINE_CFLAGS += -fsanitize=fuzzer-no-link

$(BUILD)/fuzz_readers: tests/c/fuzz_readers.c $(BUILD)/libengine.a
	$(COMPILE) -fsanitize=fuzzer $(LDFLAGS) -o $@ $< $(BUILD)/libengine.a $(ENGINE_LIBS)
endif
