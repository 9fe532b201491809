/* The joint sparse form (Solinas 2001) of one scalar's halves: k = a + 2^h b, and
 * kP = aP + bQ with Q = 2^h P. */
#include <stdlib.h>

#include "arith/recode/multiplier.h"

/* What is left of bits [start, end) of k, modulo 8, after `done` columns. */
static int residue(px_bits k, size_t start, size_t end, size_t done, int carry) {
    int value = carry;
    for (size_t i = 0; i < 3 && start + done + i < end; i++) {
        value += px_bit(k, start + done + i) << i;
    }
    return value % 8;
}

static int joint_digit(int own, int other) {
    if (own % 2 == 0) {
        return 0;
    }
    const int digit = 2 - own % 4;
    return (own == 3 || own == 5) && other % 4 == 2 ? -digit : digit;
}

/* A column (u, v) is the digit u + 3v, so 1 to 4 stand for P, Q - P, Q and Q + P. */
static size_t joint_columns(px_digit *columns, px_bits k, size_t half) {
    size_t count = 0;
    int carry_a = 0;
    int carry_b = 0;
    for (size_t i = 0; i <= half; i++) {
        const int a = residue(k, 0, half, i, carry_a);
        const int b = residue(k, half, k.length, i, carry_b);
        const int u = joint_digit(a, b);
        const int v = joint_digit(b, a);
        carry_a = ((i < half && px_bit(k, i)) + carry_a - u) / 2;
        carry_b = (px_bit(k, half + i) + carry_b - v) / 2;
        if (u != 0 || v != 0) {
            columns[count++] = (px_digit){.position = (uint32_t)i, .value = (int16_t)(u + 3 * v)};
        }
    }
    return count;
}

void px_jsf_multiply(px_multiplier *m, mp_limb_t *r, const mp_limb_t *base, px_bits k) {
    px_group *group = m->group;
    const size_t half = px_ceil_div(k.length, 2);
    const size_t count = joint_columns(m->digits, k, half);

    mp_limb_t *q = m->table + 2 * group->limbs;
    px_element_copy(group, m->table, base);
    group->ops->dbl(group, q, base, half);
    group->ops->neg(group, m->spare, base);
    group->ops->add_prepared(group, q - group->limbs, q, m->spare);
    group->ops->add_prepared(group, q + group->limbs, q, base);
    if (group->ops->prepare) {
        group->ops->prepare(group, m->table + group->limbs, 3);
    }
    for (size_t i = count; i-- > 0;) {
        const px_digit column = m->digits[i];
        const mp_limb_t *addend = m->table + (size_t)(abs(column.value) - 1) * group->limbs;
        px_accumulate(m->group, r, addend, column.value < 0, i + 1 == count, m->spare);
        px_double_in_place(group, r, column.position - (i > 0 ? m->digits[i - 1].position : 0));
    }
}
