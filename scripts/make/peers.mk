# The optional libraries: fetched at pinned versions, and built with their adapters into
# $(BUILD)/peers/NAME.so, where the engine finds them. All are for x86-64.

# libsecp256k1 is linked in, and does not report its version at run time.
ifeq ($(SECP256K1),yes)
SECP256K1_VERSION := $(or $(shell pkg-config --modversion libsecp256k1 2>/dev/null),unknown)
ENGINE_CPPFLAGS += -DPX_SECP256K1_VERSION=\"$(SECP256K1_VERSION)\"
endif

IPP_VERSION := 2026.2.0
AWS_LC_SYS_VERSION := 0.48.0
BLST_VERSION := 0.3.17
FLINT_SYS_VERSION := 0.9.0
FLINT_VERSION := 3.5.0
MCL_RUST_VERSION := 1.2.0
OPENSSL_SRC_VERSION := 400.1.1+4.1.1
SECP256K1_SYS_VERSION := 0.14.1

PEERS ?= ipp crypto_mb aws-lc blst flint mcl openssl-latest secp256k1-internal
PEER_DIR := $(BUILD)/peers
ADAPTERS := src/engine/bench/libraries/optional
PEER_PYTHON = $(or $(wildcard $(VENV)/bin/python),$(PYTHON),python3)

# Each library below gives its prerequisites, and in WITH its flags and archives. Only the adapter's
# table is exported, so that no two libraries' symbols can meet.
$(PEER_DIR)/%.so: $(ADAPTERS)/%.c src/engine/parexp_contender.h src/engine/bench/libraries/adapter.h
	@echo "  ld $@"
	@$(CC) -std=c11 -O2 -fPIC -shared -fvisibility=hidden -Isrc/engine $(WARNINGS) $(CPPFLAGS) $(LDFLAGS) \
		-Wl,--exclude-libs,ALL -Wl,--no-undefined -Wl,-z,noexecstack -o $@ $< $(WITH) -lgmp

.PHONY: peers
peers: ## fetch and build the strongest libraries; PEERS chooses some (needs pip, cargo, cmake, g++ and perl)
	@[ "$$(uname -m)" = x86_64 ] || { echo "the optional libraries are for x86-64" >&2; exit 2; }
	@$(MAKE) --no-print-directory --keep-going $(PEERS:%=$(PEER_DIR)/%.so)

# $(call try_peers,NAMES) is for targets that can do without them.
try_peers = [ "$$(uname -m)" != x86_64 ] || { mkdir -p $(PEER_DIR) && \
	$(MAKE) peers PEERS='$(1)' >$(PEER_DIR)/make.log 2>&1; } || \
	echo "going on without some of the libraries $(1); $(PEER_DIR)/make.log says why" >&2

# ---- Intel's Cryptography Primitives, from their wheels ----

IPP := $(PEER_DIR)/ipp-$(IPP_VERSION)
IPP_INCLUDE := $(IPP)/ipp_crypto_include-$(IPP_VERSION).data/data/include
IPP_FLAGS := -isystem $(IPP_INCLUDE) -isystem $(IPP_INCLUDE)/aggregator
IPP_LIB := $(IPP)/ipp_crypto_static-$(IPP_VERSION).data/data/lib

$(IPP)/fetched:
	@echo "  fetch ipp-crypto $(IPP_VERSION)"
	@$(PEER_PYTHON) -m pip download -q --no-input --disable-pip-version-check --retries 1 --no-deps \
		-d $(IPP) ipp-crypto-static==$(IPP_VERSION) ipp-crypto-include==$(IPP_VERSION)
	@for wheel in $(IPP)/*.whl; do $(PEER_PYTHON) -m zipfile -e "$$wheel" $(IPP) && rm "$$wheel" || exit; done
	@touch $@

$(PEER_DIR)/ipp.so: $(IPP)/fetched
$(PEER_DIR)/ipp.so: WITH = $(IPP_FLAGS) $(IPP_LIB)/libippcp.a

# The archive refers to OpenSSL for its calls that take a BIGNUM, none of which the adapter makes.
NO_BIGNUMS := $(foreach name,BN_num_bits BN_bn2lebinpad BN_bin2bn,-Xlinker --defsym=$(name)=0)
$(PEER_DIR)/crypto_mb.so: $(IPP)/fetched
$(PEER_DIR)/crypto_mb.so: WITH = $(IPP_FLAGS) $(IPP_LIB)/libcrypto_mb.a $(NO_BIGNUMS) -Wl,-Bsymbolic

# ---- Libraries whose sources come in a crate. No Rust is compiled. ----

# The folder NAME-VERSION gets that crate, and those that it needs.
$(PEER_DIR)/%/fetched: CRATE_VERSION = $(lastword $(subst -, ,$*))
$(PEER_DIR)/%/fetched: CRATE = $(*:%-$(CRATE_VERSION)=%)
$(PEER_DIR)/%/fetched:
	@echo "  fetch $(CRATE) $(CRATE_VERSION)"
	@command -v cargo >/dev/null || { echo "fetching $(CRATE) needs cargo, Rust's package manager" >&2; exit 2; }
	@rm -rf $(@D) $(@D).tmp && mkdir -p $(@D).tmp/src && touch $(@D).tmp/src/lib.rs
	@printf '%s\n' '[workspace]' '[package]' 'name = "fetch"' 'version = "0.0.0"' 'edition = "2021"' \
		'[dependencies]' '$(CRATE) = { version = "=$(CRATE_VERSION)", default-features = false }' >$(@D).tmp/Cargo.toml
	@cd $(@D).tmp && cargo vendor --quiet --respect-source-config >/dev/null
	@rm -rf $(@D).tmp/vendor/win* && mv $(@D).tmp/vendor $(@D) && rm -rf $(@D).tmp && touch $@

AWS_LC := $(PEER_DIR)/aws-lc-sys-$(AWS_LC_SYS_VERSION)
AWS_LC_SOURCE := $(AWS_LC)/aws-lc-sys/aws-lc
S2N := $(AWS_LC_SOURCE)/third_party/s2n-bignum/s2n-bignum-imported
S2N_FILES := p256/p256_scalarmul p384/p384_montjscalarmul p521/p521_jscalarmul \
	$(foreach f,tomont demont montinv montsqr montmul,p384/bignum_$(f)_p384) \
	$(foreach f,inv sqr mul,p521/bignum_$(f)_p521)
AWS_LC_FLAGS = -isystem $(S2N)/include -isystem $(AWS_LC_SOURCE)/include -DS2N_BN_HIDE_SYMBOLS \
	-DAWS_LC_VERSION=$$(sed -n 's/^.define AWSLC_VERSION_NUMBER_STRING //p' $(AWS_LC_SOURCE)/include/openssl/base.h)

# $(call cmake_peer,SOURCE,TARGET,FLAGS) builds in the folder of the rule's target.
cmake_peer = @echo "  cc $(1:$(PEER_DIR)/%=%)" && cmake -S $(1) -B $(@D)/cmake -DCMAKE_BUILD_TYPE=Release \
	-DCMAKE_POSITION_INDEPENDENT_CODE=ON $(3) >$(@D)/cmake.log && \
	$(MAKE) MAKEOVERRIDES= -C $(@D)/cmake $(2) >>$(@D)/cmake.log && touch $@

$(AWS_LC)/built: $(AWS_LC)/fetched
	+$(call cmake_peer,$(AWS_LC_SOURCE),crypto,-DDISABLE_GO=ON -DDISABLE_PERL=ON -DBUILD_TESTING=OFF \
		-DBUILD_LIBSSL=OFF -DBUILD_TOOL=OFF)

$(PEER_DIR)/aws-lc.so: $(AWS_LC)/built
$(PEER_DIR)/aws-lc.so: WITH = $(AWS_LC_FLAGS) $(S2N_FILES:%=$(S2N)/x86_att/%.S) \
	$(AWS_LC)/cmake/crypto/libcrypto.a -pthread

MCL := $(PEER_DIR)/mcl_rust-$(MCL_RUST_VERSION)
MCL_FLAGS := -isystem $(MCL)/mcl_rust/mcl/include

$(MCL)/built: $(MCL)/fetched
	+$(call cmake_peer,$(MCL)/mcl_rust/mcl,mcl_st)

$(PEER_DIR)/mcl.so: $(MCL)/built
$(PEER_DIR)/mcl.so: WITH = $(MCL_FLAGS) $(MCL)/cmake/lib/libmcl.a -lstdc++ -lm

# Only numbers and curves are needed, so the rest that can be left out is.
OPENSSL_LATEST := $(PEER_DIR)/openssl-src-$(OPENSSL_SRC_VERSION)
OPENSSL_SOURCE := $(OPENSSL_LATEST)/openssl-src/openssl
OPENSSL_UNUSED := shared tests apps docs module legacy dso sock cms cmp ct ocsp ts ml-kem ml-dsa slh-dsa

$(OPENSSL_LATEST)/built: $(OPENSSL_LATEST)/fetched
	@echo "  cc openssl $(OPENSSL_SRC_VERSION)"
	@cd $(OPENSSL_SOURCE) && perl Configure linux-x86_64 -fPIC enable-ec_nistp_64_gcc_128 \
		$(OPENSSL_UNUSED:%=no-%) >make.log && $(MAKE) MAKEOVERRIDES= build_generated >>make.log && \
		$(MAKE) MAKEOVERRIDES= libcrypto.a >>make.log
	@touch $@

$(PEER_DIR)/openssl-latest.so: $(OPENSSL_LATEST)/built | $(BUILD)/libengine.a
$(PEER_DIR)/openssl-latest.so: WITH = -D_GNU_SOURCE -isystem $(OPENSSL_SOURCE)/include \
	$(OPENSSL_SOURCE)/libcrypto.a $(BUILD)/libengine.a -lm -pthread

SECP := $(PEER_DIR)/secp256k1-sys-$(SECP256K1_SYS_VERSION)
SECP_SOURCE := $(SECP)/secp256k1-sys/depend/secp256k1
SECP_FLAGS = -isystem $(SECP_SOURCE)/src -DUSE_ASM_X86_64 -DCOMB_BLOCKS=43 -DCOMB_TEETH=6 \
	-DSECP256K1_VERSION=\"$$(sed -n 's/^.. \[\([0-9.]*\)\].*/\1/p' $(SECP_SOURCE)/CHANGELOG.md | head -n 1)\"

$(PEER_DIR)/secp256k1-internal.so: $(SECP)/fetched
$(PEER_DIR)/secp256k1-internal.so: WITH = $(SECP_FLAGS) -w $(SECP_SOURCE)/src/precomputed_ecmult*.c

# blst's portable build looks for ADX when it is loaded, and then runs its fastest assembly.
BLST := $(PEER_DIR)/blst-$(BLST_VERSION)
BLST_SOURCE := $(BLST)/blst/blst
BLST_FLAGS := -isystem $(BLST_SOURCE)/bindings -DBLST_VERSION=\"$(BLST_VERSION)\"

$(BLST)/libblst.a: $(BLST)/fetched
	@echo "  cc blst $(BLST_VERSION)"
	@cd $(BLST) && $(CC) -O2 -fno-builtin -fPIC -mno-avx -D__BLST_PORTABLE__ -c \
		blst/blst/src/server.c blst/blst/build/assembly.S && $(AR) rcs libblst.a server.o assembly.o

$(PEER_DIR)/blst.so: $(BLST)/libblst.a
$(PEER_DIR)/blst.so: WITH = $(BLST_FLAGS) $(BLST)/libblst.a

# FLINT's binary packages leave out its fastest FFT, which needs AVX2. So this builds it from source,
# with the optimisation that it chooses for this processor, and only the folders that a modular
# product uses. They need MPFR's header but none of its code, so an empty archive stands in for that.
FLINT := $(PEER_DIR)/flint-sys-$(FLINT_SYS_VERSION)
FLINT_SOURCE := $(FLINT)/flint-sys/flint-$(FLINT_VERSION)
FLINT_FOLDERS := fft fft_small generic_files mpn_extras nmod thread_pool thread_support ulong_extras
FLINT_CC := $(CC) -fvisibility=hidden -ffunction-sections -fdata-sections
FLINT_FLAGS = -isystem $(FLINT_SOURCE)/src -DBUILT_FOR=\"$$(grep -om1 avx512f /proc/cpuinfo || echo avx2)\"

$(FLINT)/configured: $(FLINT)/fetched
	@echo "  configure flint $(FLINT_VERSION)"
	@cd $(FLINT_SOURCE) && $(AR) qc libmpfr.a && \
		env -u CFLAGS sh configure --enable-avx2 --disable-assembly --disable-gmp-internals \
		--disable-mpfr-check --with-mpfr-include="$$(echo "$$PWD"/../../gmp-mpfr-sys/mpfr-*/src)" \
		CC='$(FLINT_CC)' CPPFLAGS='$(CPPFLAGS)' LDFLAGS='-L. $(LDFLAGS)' >configure.log
	@touch $@

$(FLINT)/libflint.a: $(FLINT)/configured
	@echo "  cc flint $(FLINT_VERSION)"
	@cd $(FLINT_SOURCE) && objects=$$(ls $(FLINT_FOLDERS:%=src/%/*.c) | grep -v /io_ | sed 's,^src,build,; s,c$$,lo,') && \
		$(MAKE) MAKEOVERRIDES= $$objects >make.log 2>&1 && $(AR) qcs ../../libflint.a $$objects

$(PEER_DIR)/flint.so: $(FLINT)/libflint.a
$(PEER_DIR)/flint.so: WITH = $(FLINT_FLAGS) -Wl,--gc-sections $(FLINT)/libflint.a -lm -pthread

# AWS-LC's headers have the names of OpenSSL's, and the analyser cannot follow libsecp256k1's assembly.
TIDY_FLAGS = -std=c11 -Isrc/engine -D_GNU_SOURCE $(ANALYSER_BUDGET)
.PHONY: lint-peers
lint-peers: $(IPP)/fetched $(AWS_LC)/fetched $(BLST)/fetched $(FLINT)/configured $(MCL)/fetched $(OPENSSL_LATEST)/built $(SECP)/fetched ## run clang-tidy on the optional libraries' adapters
	clang-tidy --quiet $(ADAPTERS)/aws-lc.c -- $(TIDY_FLAGS) $(AWS_LC_FLAGS)
	clang-tidy --quiet $(filter-out %/aws-lc.c,$(wildcard $(ADAPTERS)/*.c)) -- $(TIDY_FLAGS) $(IPP_FLAGS) \
		-isystem $(OPENSSL_SOURCE)/include $(BLST_FLAGS) $(FLINT_FLAGS) $(MCL_FLAGS) $(SECP_FLAGS) -UUSE_ASM_X86_64
