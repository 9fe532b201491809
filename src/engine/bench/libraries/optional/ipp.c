/* Intel's Cryptography Primitives, one request at a time. Its fastest exponentiations are
 * RSA's two operations, which take any odd modulus and any exponent that is no longer. Encryption
 * goes through the exponent bit by bit. Decryption uses windows, and so takes about 5/6 of that
 * time, but it pads the exponent to the modulus's length. A key whose primes are known is used by
 * CRT. */
#define _NO_IPP_DEPRECATED
#include <ippcp.h>
#include <stdlib.h>

#include "bench/libraries/adapter.h"

enum { LEAST_BITS = 64, SLOT_BLOCKS = 10 };

typedef struct {
    IppsBigNumState *modulus, *k, *x, *y, *result;
    void *key; /* private if the state decrypts, and otherwise public */
    IppsGFpECPoint *point;
    bool ok;
} ipp_slot;

typedef struct {
    IppsGFpECState *curve; /* NULL for powers */
    IppsGFpECPoint *product;
    mpz_t order, scalar; /* IPP refuses a scalar above the order, so `load` reduces it */
    Ipp8u *scratch;
    size_t repeat;
    bool distinct_moduli, generator, decrypts;
    IppsRSAPrivateKeyState *crt_key; /* in place of the slots' keys */
    bool ok;                         /* until a step of `open` fails */
    void **blocks;
    size_t block_count;
    ipp_slot slots[];
} ipp_state;

static const char *version(void) {
    static char text[48];
    const CryptoLibraryVersion *library = cryptoGetLibVersion();
    snprintf(text, sizeof text, "%d.%d.%d", library->major, library->minor, library->patch);
    return text;
}

static void require(ipp_state *state, IppStatus status) {
    state->ok = state->ok && status == ippStsNoErr;
}

/* Memory that lasts until `close`. IPP refuses the NULL of a failure with an error status. */
static void *allocate(ipp_state *state, int size) {
    void *block = state->ok ? aligned_alloc(64, ((size_t)size / 64 + 1) * 64) : NULL;
    state->blocks[state->block_count++] = block;
    state->ok = block != NULL;
    return block;
}

static IppsBigNumState *new_number(ipp_state *state, size_t bits) {
    const int words = 2 * (int)limbs_for(bits);
    int size = 0;
    require(state, ippsBigNumGetSize(words, &size));
    IppsBigNumState *number = allocate(state, size);
    require(state, ippsBigNumInit(words, number));
    return number;
}

static bool set_number(IppsBigNumState *number, mpz_srcptr x) {
    static const Ipp32u zero = 0;
    const int words = (int)(mpz_sizeinbase(x, 2) + 31) / 32;
    return ippsSet_BN(ippBigNumPOS, words, mpz_sgn(x) ? (const Ipp32u *)mpz_limbs_read(x) : &zero,
                      number) == ippStsNoErr;
}

static bool get_number(mpz_ptr x, const IppsBigNumState *number) {
    int bits = 0;
    Ipp32u *words = NULL;
    const bool ok = ippsRef_BN(NULL, &bits, &words, number) == ippStsNoErr;
    mpz_import(x, ok ? (size_t)(bits + 31) / 32 : 0, -1, sizeof *words, 0, 0, words);
    return ok;
}

static bool set_key(const ipp_state *state, ipp_slot *slot) {
    return state->crt_key ||
           (state->decrypts
                ? ippsRSA_SetPrivateKeyType1(slot->modulus, slot->k, slot->key)
                : ippsRSA_SetPublicKey(slot->modulus, slot->k, slot->key)) == ippStsNoErr;
}

static void open_powers(ipp_state *state, const parexp_work *work) {
    const int bits = (int)work->bits;
    const int exponent_bits = (int)work->exponent_bits;
    int size = 0;
    const bool decrypts = state->decrypts = 6 * exponent_bits > 5 * bits;
    require(state, decrypts ? ippsRSA_GetSizePrivateKeyType1(bits, exponent_bits, &size)
                            : ippsRSA_GetSizePublicKey(bits, exponent_bits, &size));
    for (ipp_slot *slot = state->slots; state->ok && slot < state->slots + work->batch; slot++) {
        slot->key = allocate(state, size);
        require(state, decrypts ? ippsRSA_InitPrivateKeyType1(bits, exponent_bits, slot->key, size)
                                : ippsRSA_InitPublicKey(bits, exponent_bits, slot->key, size));
    }
    /* The scratch depends on the key, so take the longest one. */
    mpz_t longest;
    mpz_init(longest);
    mpz_setbit(longest, work->exponent_bits);
    mpz_sub_ui(longest, longest, 1);
    ipp_slot *slot = state->slots;
    state->ok = state->ok && set_number(slot->modulus, work->modulus) &&
                set_number(slot->k, longest) && set_key(state, slot);
    mpz_clear(longest);
    require(state, decrypts ? ippsRSA_GetBufferSizePrivateKey(&size, slot->key)
                            : ippsRSA_GetBufferSizePublicKey(&size, slot->key));
    state->scratch = allocate(state, size);
}

static void open_crt(ipp_state *state, const parexp_work *work) {
    IppsBigNumState *parts[RSA_PARTS];
    int bits[RSA_PARTS];
    for (int i = 0; i < RSA_PARTS; i++) {
        get_rsa_part(state->scalar, work, i);
        bits[i] = (int)mpz_sizeinbase(state->scalar, 2);
        parts[i] = new_number(state, work->bits);
        state->ok = state->ok && set_number(parts[i], state->scalar);
    }
    int size = 0;
    require(state, ippsRSA_GetSizePrivateKeyType2(bits[RSA_P], bits[RSA_Q], &size));
    IppsRSAPrivateKeyState *key = state->crt_key = allocate(state, size);
    require(state, ippsRSA_InitPrivateKeyType2(bits[RSA_P], bits[RSA_Q], key, size));
    require(state, ippsRSA_SetPrivateKeyType2(parts[RSA_P], parts[RSA_Q], parts[RSA_DP],
                                              parts[RSA_DQ], parts[RSA_Q_INVERSE], key));
    require(state, ippsRSA_GetBufferSizePrivateKey(&size, key));
    state->scratch = allocate(state, size);
    state->decrypts = true;
}

static IppsGFpECPoint *new_point(ipp_state *state) {
    int size = 0;
    require(state, ippsGFpECPointGetSize(state->curve, &size));
    IppsGFpECPoint *point = allocate(state, size);
    require(state, ippsGFpECPointInit(NULL, NULL, point, state->curve));
    return point;
}

static void open_curve(ipp_state *state, const parexp_work *work, int index) {
    static const struct {
        const IppsGFpMethod *(*method)(void);
        IppStatus (*init)(const IppsGFpState *field, IppsGFpECState *curve);
        IppStatus (*bind_table)(IppsGFpECState *curve);
    } curves[] = {{ippsGFpMethod_p256r1, ippsGFpECInitStd256r1, ippsGFpECBindGxyTblStd256r1},
                  {ippsGFpMethod_p384r1, ippsGFpECInitStd384r1, ippsGFpECBindGxyTblStd384r1},
                  {ippsGFpMethod_p521r1, ippsGFpECInitStd521r1, ippsGFpECBindGxyTblStd521r1},
                  {ippsGFpMethod_p256sm2, ippsGFpECInitStdSM2, ippsGFpECBindGxyTblStdSM2}};
    int size = 0;
    require(state, ippsGFpGetSize((int)work->bits, &size));
    IppsGFpState *field = allocate(state, size);
    require(state, ippsGFpInitFixed((int)work->bits, curves[index].method(), field));
    require(state, ippsGFpECGetSize(field, &size));
    state->curve = allocate(state, size);
    require(state, curves[index].init(field, state->curve));
    require(state, curves[index].bind_table(state->curve));
    require(state, ippsGFpECScratchBufferSize(1, state->curve, &size));
    state->scratch = allocate(state, size);
    IppsBigNumState *order = state->slots[0].k;
    require(state, ippsGFpECGetSubgroup(NULL, NULL, NULL, order, NULL, state->curve));
    state->ok = state->ok && get_number(state->order, order);
    state->product = new_point(state);
    for (size_t i = 0; state->ok && i < work->batch; i++) {
        state->slots[i].point = new_point(state);
    }
}

static void close_library(void *opened) {
    ipp_state *state = opened;
    for (size_t i = 0; state->blocks && i < state->block_count; i++) {
        free(state->blocks[i]);
    }
    mpz_clears(state->order, state->scalar, NULL);
    free(state->blocks);
    free(state);
}

static void *open_library(const parexp_work *work, parexp_routine *routine) {
    const bool powers = work->needs & PAREXP_MODEXP;
    const int curve = curve_index(work);
    if (powers ? work->bits < LEAST_BITS || mpz_even_p(work->modulus) ||
                     work->exponent_bits > work->bits
               : curve < 0 || work->repeat > 1) {
        return NULL;
    }
    ippcpInit();
    ipp_state *state = calloc(1, sizeof *state + work->batch * sizeof(ipp_slot));
    if (!state) {
        return NULL;
    }
    mpz_inits(state->order, state->scalar, NULL);
    state->blocks = calloc((work->batch + 1) * SLOT_BLOCKS, sizeof(void *));
    state->ok = state->blocks != NULL;
    state->distinct_moduli = work->needs & PAREXP_DISTINCT_MODULI;
    state->generator = work->generator;
    state->repeat = work->repeat;
    for (ipp_slot *slot = state->slots; state->ok && slot < state->slots + work->batch; slot++) {
        IppsBigNumState **numbers[] = {&slot->modulus, &slot->k, &slot->x, &slot->y, &slot->result};
        for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
            *numbers[i] = new_number(state, work->bits);
        }
    }
    if (state->ok && powers) {
        (is_rsa(work->exponent, work->factors, work->factor_count) ? open_crt : open_powers)(state,
                                                                                             work);
        *routine = (parexp_routine){state->decrypts ? "ippsRSA_Decrypt" : "ippsRSA_Encrypt",
                                    .constant_time = state->decrypts, .step = 1};
    } else if (state->ok) {
        open_curve(state, work, curve);
        *routine = (parexp_routine){work->generator ? "ippsGFpECPublicKey" : "ippsGFpECMulPoint",
                                    .constant_time = true, .step = 1};
    }
    if (!state->ok) {
        close_library(state);
        return NULL;
    }
    return state;
}

static void load(void *opened, size_t index, const parexp_term *term) {
    ipp_state *state = opened;
    ipp_slot *slot = &state->slots[index];
    slot->ok = set_number(slot->x, term->x);
    if (state->curve) {
        mpz_mod(state->scalar, term->k, state->order);
        slot->ok =
            slot->ok && set_number(slot->k, state->scalar) && set_number(slot->y, term->y) &&
            ippsGFpECSetPointRegular(slot->x, slot->y, slot->point, state->curve) == ippStsNoErr;
    } else {
        slot->ok = slot->ok && set_number(slot->k, term->k) &&
                   set_number(slot->modulus, term->modulus) &&
                   (state->distinct_moduli || set_key(state, slot));
    }
}

static bool power(ipp_state *state, ipp_slot *slot) {
    bool ok = !state->distinct_moduli || set_key(state, slot);
    const IppsBigNumState *base = slot->x;
    for (size_t i = 0; ok && i < state->repeat; i++, base = slot->result) {
        IppsBigNumState *spare = slot->y;
        ok = (state->decrypts
                  ? ippsRSA_Decrypt(base, spare, state->crt_key ? state->crt_key : slot->key,
                                    state->scratch)
                  : ippsRSA_Encrypt(base, spare, slot->key, state->scratch)) == ippStsNoErr;
        slot->y = slot->result;
        slot->result = spare;
    }
    return ok;
}

static bool multiple(ipp_state *state, ipp_slot *slot) {
    const IppStatus status =
        state->generator
            ? ippsGFpECPublicKey(slot->k, state->product, state->curve, state->scratch)
            : ippsGFpECMulPoint(slot->point, slot->k, state->product, state->curve, state->scratch);
    return status == ippStsNoErr && ippsGFpECGetPointRegular(state->product, slot->result, slot->y,
                                                             state->curve) == ippStsNoErr;
}

static void run(void *opened, size_t first, size_t count) {
    ipp_state *state = opened;
    for (ipp_slot *slot = state->slots + first; count-- > 0; slot++) {
        slot->ok = slot->ok && (state->curve ? multiple : power)(state, slot);
    }
}

static bool fetch(void *opened, size_t index, parexp_result *result) {
    const ipp_state *state = opened;
    const ipp_slot *slot = &state->slots[index];
    return slot->ok && get_number(result->x, slot->result) &&
           (!state->curve || get_number(result->y, slot->y));
}

const parexp_contender parexp_contender_entry =
    PX_ADAPTER("ipp", PAREXP_MODEXP | PAREXP_PRIME_CURVES | PAREXP_CHAINS | PAREXP_DISTINCT_MODULI);
