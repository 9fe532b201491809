/* The carry chains of chains_portable.h, which describes them, in BMI2 and ADX instructions.
 * The compiler allocates the registers. No chain needs more than 14, so all build with a frame
 * pointer and without optimisation. */
#ifndef PX_CHAINS_ADX_H
#define PX_CHAINS_ADX_H

#include "arith/field/fixed/inline.h"

/* clang-format off */

/* F(n, i) for the limbs i = 1 .. n - 1. */
#define UP(n, F) UP_##n(n, F)
#define UP_1(n, F)
#define UP_2(n, F) UP_1(n, F) F(n, 1)
#define UP_3(n, F) UP_2(n, F) F(n, 2)
#define UP_4(n, F) UP_3(n, F) F(n, 3)
#define UP_5(n, F) UP_4(n, F) F(n, 4)
#define UP_6(n, F) UP_5(n, F) F(n, 5)
#define UP_7(n, F) UP_6(n, F) F(n, 6)
#define UP_8(n, F) UP_7(n, F) F(n, 7)
#define UP_9(n, F) UP_8(n, F) F(n, 8)

/* Runs BLOCK(n) with n as a literal. */
#define WITH_LITERAL(n, BLOCK)                                                                     \
    switch (n) {                                                                                   \
    case 1: BLOCK(1); break;                                                                       \
    case 2: BLOCK(2); break;                                                                       \
    case 3: BLOCK(3); break;                                                                       \
    case 4: BLOCK(4); break;                                                                       \
    case 5: BLOCK(5); break;                                                                       \
    case 6: BLOCK(6); break;                                                                       \
    case 7: BLOCK(7); break;                                                                       \
    case 8: BLOCK(8); break;                                                                       \
    default: BLOCK(9); break;                                                                      \
    }

/* Operands: the limbs of t, changed or only written, and the n limbs at a. */
#define CHANGED_LIMB(n, i) , [t##i] "+&r"(t[i])
#define CHANGED(n) [t0] "+&r"(t[0]) UP(n, CHANGED_LIMB)
#define WRITTEN_LIMB(n, i) , [t##i] "=&r"(t[i])
#define WRITTEN(n) [t0] "=&r"(t[0]) UP(n, WRITTEN_LIMB)
#define SOURCE(n) FORM_##n(SOURCE)(n)
#define A(n, i) FORM_##n(LIMB)(i)

/* Up to four limbs of a are operands of their own, which may be in registers. More are reached
 * through one pointer. Offered memory too, clang would copy each limb to the stack. */
#ifdef __clang__
#define EITHER "r"
#else
#define EITHER "rm"
#endif
#define SEPARATE_OPERAND(n, i) , [a##i] EITHER(a[i])
#define SEPARATE_SOURCE(n) [a0] EITHER(a[0]) UP(n, SEPARATE_OPERAND)
#define SEPARATE_LIMB(i) "%[a" #i "]"
#define POINTED_SOURCE(n) [a] "r"(a), "m"(*(const mp_limb_t(*)[n])a)
#define POINTED_LIMB(i) "8*" #i "(%[a])"
#define FORM_1(part) SEPARATE_##part
#define FORM_2(part) SEPARATE_##part
#define FORM_3(part) SEPARATE_##part
#define FORM_4(part) SEPARATE_##part
#define FORM_5(part) POINTED_##part
#define FORM_6(part) POINTED_##part
#define FORM_7(part) POINTED_##part
#define FORM_8(part) POINTED_##part
#define FORM_9(part) POINTED_##part

static const mp_limb_t zero_limb = 0;

/* Low halves ride the carry flag and high halves the overflow flag. */
#define ADD_ROW_LIMB(n, i)                                                                     \
    "adox %[high], %[t" #i "]\n"                                                                   \
    "mulx " A(n, i) ", %[low], %[high]\n"                                                       \
    "adcx %[low], %[t" #i "]\n"
#define ADD_ROW(n)                                                                                 \
    __asm__("xor %k[low], %k[low]\n"                                                               \
            "mulx " A(n, 0) ", %[low], %[high]\n"                                                       \
            "adcx %[low], %[t0]\n"                                                                 \
            UP(n, ADD_ROW_LIMB)                                                                   \
            "adox %[zero], %[high]\n"                                                              \
            "adc $0, %[high]"                                                                      \
            : CHANGED(n), [low] "=&r"(low), [high] "=&r"(high)                                     \
            : SOURCE(n), "d"(b), [zero] "m"(zero_limb) : "cc")

PX_CHAIN mp_limb_t add_row(size_t n, mp_limb_t *t, const mp_limb_t *a, mp_limb_t b) {
    mp_limb_t low, high;
    WITH_LITERAL(n, ADD_ROW)
    return high;
}

/* The high halves alternate between two registers. */
#define SET_ROW_LIMB(n, i)                                                                     \
    ".if " #i " & 1\n"                                                                             \
    "mulx " A(n, i) ", %[t" #i "], %[odd]\n"                                                    \
    ".if " #i " - 1\n adc %[even], %[t" #i "]\n .else\n add %[even], %[t" #i "]\n .endif\n"        \
    ".else\n"                                                                                      \
    "mulx " A(n, i) ", %[t" #i "], %[even]\n"                                                   \
    "adc %[odd], %[t" #i "]\n"                                                                     \
    ".endif\n"
#define SET_ROW(n)                                                                                 \
    __asm__("mulx " A(n, 0) ", %[t0], %[even]\n"                                                        \
            UP(n, SET_ROW_LIMB)                                                                   \
            ".if " #n " - 1\n"                                                                     \
            ".if " #n " & 1\n adc $0, %[even]\n .else\n adc $0, %[odd]\n .endif\n"                 \
            ".endif"                                                                               \
            : WRITTEN(n), [even] "=&r"(even), [odd] "=&r"(odd) : SOURCE(n), "d"(b) : "cc")

PX_CHAIN mp_limb_t set_row(size_t n, mp_limb_t *t, const mp_limb_t *a, mp_limb_t b) {
    mp_limb_t even, odd;
    WITH_LITERAL(n, SET_ROW)
    return n % 2 ? even : odd;
}

#define ADC_LIMB(n, i) "adc " A(n, i) ", %[t" #i "]\n"
#define SBB_LIMB(n, i) "sbb " A(n, i) ", %[t" #i "]\n"
#define SUM(n) "add " A(n, 0) ", %[t0]\n" UP(n, ADC_LIMB)
#define DIFFERENCE(n) "sub " A(n, 0) ", %[t0]\n" UP(n, SBB_LIMB)
#define TO_MASK "sbb %[mask], %[mask]"

#define ADD_LIMBS(n) __asm__(SUM(n) TO_MASK : CHANGED(n), [mask] "=r"(mask) : SOURCE(n) : "cc")

PX_CHAIN mp_limb_t add_limbs(size_t n, mp_limb_t *t, const mp_limb_t *a) {
    mp_limb_t mask;
    WITH_LITERAL(n, ADD_LIMBS)
    return mask;
}

#define ADD_PAIR_LIMB(n, i)                                                                    \
    ".if " #i " - 1\n adc $0, %[t" #i "]\n .else\n adc %[high], %[t1]\n .endif\n"
#define ADD_PAIR(n)                                                                                \
    __asm__("add %[low], %[t0]\n" UP(n, ADD_PAIR_LIMB) TO_MASK                                    \
            : CHANGED(n), [mask] "=r"(mask) : [low] "r"(low), [high] "re"(high) : "cc")

PX_CHAIN mp_limb_t add_pair(size_t n, mp_limb_t *t, mp_limb_t low, mp_limb_t high) {
    mp_limb_t mask;
    WITH_LITERAL(n, ADD_PAIR)
    return mask;
}

#define SUB_BORROW(n)                                                                              \
    __asm__("add %[mask], %[mask]\n" SBB_LIMB(n, 0) UP(n, SBB_LIMB) TO_MASK                       \
            : CHANGED(n), [mask] "+&r"(borrow) : SOURCE(n) : "cc")

PX_CHAIN mp_limb_t sub_borrow(size_t n, mp_limb_t *t, const mp_limb_t *a, mp_limb_t borrow) {
    WITH_LITERAL(n, SUB_BORROW)
    return borrow;
}

#define SUB_LIMBS(n)                                                                               \
    __asm__(DIFFERENCE(n) TO_MASK : CHANGED(n), [mask] "=r"(mask) : SOURCE(n) : "cc")

PX_CHAIN mp_limb_t sub_limbs(size_t n, mp_limb_t *t, const mp_limb_t *a) {
    mp_limb_t mask;
    WITH_LITERAL(n, SUB_LIMBS)
    return mask;
}

#define SUB_WRAPPING(n) __asm__(DIFFERENCE(n) : CHANGED(n) : SOURCE(n) : "cc")

PX_CHAIN void sub_wrapping(size_t n, mp_limb_t *t, const mp_limb_t *a) {
    WITH_LITERAL(n, SUB_WRAPPING)
}

#define ROTATE_1 "rcr $1, %[t0]"
#define ROTATE_2 "rcr $1, %[t1]\n" ROTATE_1
#define ROTATE_3 "rcr $1, %[t2]\n" ROTATE_2
#define ROTATE_4 "rcr $1, %[t3]\n" ROTATE_3
#define ROTATE_5 "rcr $1, %[t4]\n" ROTATE_4
#define ROTATE_6 "rcr $1, %[t5]\n" ROTATE_5
#define ROTATE_7 "rcr $1, %[t6]\n" ROTATE_6
#define ROTATE_8 "rcr $1, %[t7]\n" ROTATE_7
#define ROTATE_9 "rcr $1, %[t8]\n" ROTATE_8
#define HALVE(n) __asm__("bt $0, %[carry]\n" ROTATE_##n : CHANGED(n) : [carry] "r"(carry) : "cc")

PX_CHAIN void halve(size_t n, mp_limb_t *t, mp_limb_t carry) {
    WITH_LITERAL(n, HALVE)
}

/* The doubling rides the carry flag and the squares the overflow flag. */
#define SQUARE(n, i) "mov " A(n, i) ", %%rdx\n mulx %%rdx, %[low], %%rdx\n"
#define DOUBLE_ADD(i, term) "adcx %[t" #i "], %[t" #i "]\n adox " term ", %[t" #i "]\n"
#define DIAGONAL_1(n) DOUBLE_ADD(1, "%%rdx")
#define DIAGONAL_2(n) DIAGONAL_1(n) SQUARE(n, 1) DOUBLE_ADD(2, "%[low]") DOUBLE_ADD(3, "%%rdx")
#define DIAGONAL_3(n) DIAGONAL_2(n) SQUARE(n, 2) DOUBLE_ADD(4, "%[low]") DOUBLE_ADD(5, "%%rdx")
#define DIAGONAL_4(n) DIAGONAL_3(n) SQUARE(n, 3) DOUBLE_ADD(6, "%[low]") DOUBLE_ADD(7, "%%rdx")
#define WHOLE_DIAGONAL(n, twice)                                                                   \
    __asm__("xor %k[low], %k[low]\n"                                                               \
            "mov " A(n, 0) ", %%rdx\n mulx %%rdx, %[t0], %%rdx\n" DIAGONAL_##n(n)                          \
            : [t0] "=&r"(t[0]) UP(twice, CHANGED_LIMB), [low] "=&r"(low)                          \
            : SOURCE(n) : "rdx", "cc")
/* The carry between parts is at most 2, and the low limb of a square at most 2^64 - 4. */
#define PART_DIAGONAL(n, twice)                                                                    \
    __asm__(SQUARE(n, 0) "add %[carry], %[low]\n"                                                     \
            "xor %k[carry], %k[carry]\n"                                                           \
            DOUBLE_ADD(0, "%[low]") DIAGONAL_##n(n)                                                   \
            "adox %[carry], %[carry]\n"                                                            \
            "adc $0, %[carry]"                                                                     \
            : CHANGED(twice), [low] "=&r"(low), [carry] "+&r"(carry) : SOURCE(n) : "rdx", "cc")

PX_CHAIN void add_diagonal(size_t n, mp_limb_t *t, const mp_limb_t *a) {
    mp_limb_t low, carry = 0;
    if (n == 3) {
        WHOLE_DIAGONAL(3, 6);
    } else if (n == 4) {
        WHOLE_DIAGONAL(4, 8);
    } else {
        PX_UNROLLED for (size_t part = 0; part < n / 3; part++, t += 6, a += 3) {
            PART_DIAGONAL(3, 6);
        }
        if (n % 3 == 2) {
            PART_DIAGONAL(2, 4);
        } else if (n % 3 == 1) {
            PART_DIAGONAL(1, 2);
        }
    }
}

PX_CHAIN mp_limb_t exceeds(mp_limb_t carry, mp_limb_t a, mp_limb_t bound) {
    __asm__("cmp %[a], %[bound]\n"
            "sbb %[a], %[a]" : [a] "+r"(a) : [bound] "r"(bound) : "cc");
    return carry | a;
}

PX_CHAIN void p256_step(mp_limb_t *t, mp_limb_t top) {
    mp_limb_t low, shifted;
    __asm__("mulx %[t0], %[low], %[t4]\n"
            "shlx %[bits], %[t0], %[shifted]\n"
            "shr $32, %[t0]\n"
            "add %[shifted], %[t1]\n"
            "adc %[t0], %[t2]\n"
            "adc %[low], %[t3]\n"
            "adc $0, %[t4]"
            : CHANGED(4), [t4] "=&r"(t[4]), [low] "=&r"(low), [shifted] "=&r"(shifted)
            : "d"(top), [bits] "r"((mp_limb_t)32) : "cc");
}

/* clang-format on */

#endif
