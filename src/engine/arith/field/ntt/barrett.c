/* Barrett's reduction (1986) on cyclic convolutions. B stands for 2^64.
 *
 * The kernel works modulo M, the modulus shifted up to fill its n limbs, and elements are below M.
 * For a product t with upper half h, the quotient is h + h * mu / B^n, where B^n + mu is
 * floor((B^2n - 1) / M). It is at most 5 too small, so the remainder is short enough to be found
 * from a convolution of half the length, modulo B^N - 1, and its lowest limb. The spectra of mu and
 * M are made once. A team shares out the parts of each convolution, and then its coefficients. */
#include "arith/field/kernels.h"
#include "arith/field/ntt/cyclic.h"

/* Leaving out the coefficients this far below a limb lowers the limbs from there by at most one. */
enum { GUARD_COEFFICIENTS = 3 };

/* x times y, or times the number whose spectrum is given. */
typedef struct {
    const px_ntt_length *length;
    const mp_limb_t *x, *y;
    const mp_limb_t *spectrum;
    size_t from; /* the first coefficient that is wanted */
} convolution;

typedef struct {
    px_field field;
    const px_ntt_ops *ops;
    px_team *team;
    px_ntt_prime primes[PX_NTT_PRIMES];
    px_ntt_length whole, wrapped; /* 2N and N, where N >= n */
    mp_limb_t *shifted;           /* M */
    mp_limb_t *mu_spectrum, *shifted_spectrum, *spectrum, *other_spectrum;
    mp_limb_t *factors[2];         /* N limbs each, of which those from n up stay zero */
    mp_limb_t *product, *estimate; /* 2N + 2 limbs each */
    px_ntt_coefficients coefficients;
    convolution job;
} ntt_field;

static size_t members_of(const ntt_field *self) {
    return self->team ? (size_t)px_team_size(self->team) : 1;
}

static void run_job(void *argument, int member) {
    const ntt_field *self = argument;
    const convolution *job = &self->job;
    const size_t length = job->length->length;
    const size_t members = members_of(self);
    for (size_t part = (size_t)member; part < PX_NTT_PARTS; part += members) {
        self->ops->transform(self->primes, length, part, self->spectrum, job->x, self->field.limbs);
        if (job->y) {
            self->ops->transform(self->primes, length, part, self->other_spectrum, job->y,
                                 self->field.limbs);
        }
        self->ops->convolve(self->primes, length, part, self->spectrum, job->spectrum);
    }
    if (self->team) {
        px_team_barrier(self->team, member);
    }
    const size_t first = (PX_MAX(job->from, 1) - 1) / PX_NTT_ALIGNMENT;
    const size_t count = length / PX_NTT_ALIGNMENT - first;
    self->ops->join(self->primes, job->length, &self->coefficients, self->spectrum,
                    PX_NTT_ALIGNMENT * (first + count * (size_t)member / members),
                    PX_NTT_ALIGNMENT * (first + count * ((size_t)member + 1) / members));
}

/* r[from .. length + 2) = the sum of the coefficients from `from` up, each in its place. */
static void convolve(ntt_field *self, mp_limb_t *r, convolution job) {
    const size_t length = job.length->length;
    mp_limb_t *const *limb = self->coefficients.limb;
    self->coefficients.limb[0] = r;
    self->job = job;
    if (self->team) {
        px_team_run(self->team, run_job, self);
    } else {
        run_job(self, 0);
    }
    for (size_t i = 0; i < PX_COUNT(self->coefficients.limb); i++) {
        limb[i][0] = limb[i][length];
    }
    r[length] = 0;
    r += job.from;
    const size_t count = length - job.from;
    r[count + 1] = mpn_add_n(r + 1, r + 1, limb[1] + job.from, count);
    mpn_add_n(r + 2, r + 2, limb[2] + job.from, count);
}

/* r = self->product mod M. */
static void reduce(ntt_field *self, mp_limb_t *r) {
    const size_t n = self->field.limbs;
    const size_t length = self->wrapped.length;
    mp_limb_t *t = self->product;
    mp_limb_t *q = self->factors[0];
    mpn_copyi(q, t + n, n);
    const size_t from = PX_MAX(n, GUARD_COEFFICIENTS) - GUARD_COEFFICIENTS;
    convolve(self, self->estimate, (convolution){&self->whole, q, NULL, self->mu_spectrum, from});
    mpn_add_n(q, q, self->estimate + n, n);
    const mp_limb_t lowest = t[0] - q[0] * self->shifted[0];

    mp_limb_t *multiple = self->estimate;
    convolve(self, multiple, (convolution){&self->wrapped, q, NULL, self->shifted_spectrum, 0});
    px_add_wrapping(multiple, length, multiple + length, 2);
    px_add_wrapping(t, length, t + length, length);
    mpn_sub_1(t, t, length, mpn_sub_n(t, t, multiple, length));
    /* The remainder is t + k * (B^N - 1). Here k is -1 if t is B^N - 1 and stands for zero. */
    const mp_limb_t k = t[0] - lowest;
    t[length] = k;
    if (k == GMP_NUMB_MAX) {
        mpn_zero(t, length + 1);
    } else {
        mpn_sub_1(t, t, length + 1, k);
    }
    while (t[n] != 0 || mpn_cmp(t, self->shifted, n) >= 0) {
        t[n] -= mpn_sub_n(t, t, self->shifted, n);
    }
    mpn_copyi(r, t, n);
}

/* Squares if b is NULL. */
static void mul(px_field *field, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                size_t times) {
    ntt_field *self = (ntt_field *)field;
    convolution job = {&self->whole, self->factors[0], NULL, self->spectrum, 0};
    if (b) {
        mpn_copyi(self->factors[1], b, field->limbs);
        job.y = self->factors[1];
        job.spectrum = self->other_spectrum;
    }
    for (; times > 0; times--, a = r) {
        mpn_copyi(self->factors[0], a, field->limbs);
        convolve(self, self->product, job);
        reduce(self, r);
    }
}

static void decode(px_field *field, mp_limb_t *x, const mp_limb_t *a) {
    const ntt_field *self = (const ntt_field *)field;
    mpn_tdiv_qr(self->product, x, 0, a, field->limbs, self->field.modulus, field->limbs);
}

/* Hands out the next words of `room`, in whole alignments; with no room, only counts them. */
static mp_limb_t *take(mp_limb_t *room, size_t *used, size_t words) {
    mp_limb_t *taken = room ? room + *used : NULL;
    *used += PX_NTT_ALIGNMENT * px_ceil_div(words, PX_NTT_ALIGNMENT);
    return taken;
}

/* Returns the words used, after which the twiddles go. */
static size_t lay_out(ntt_field *self, mp_limb_t *room, size_t length) {
    size_t used = 0;
    self->shifted = take(room, &used, length);
    self->shifted_spectrum = take(room, &used, PX_NTT_PRIMES * length);
    self->mu_spectrum = take(room, &used, PX_NTT_PRIMES * 2 * length);
    self->spectrum = take(room, &used, PX_NTT_PRIMES * 2 * length);
    self->other_spectrum = take(room, &used, PX_NTT_PRIMES * 2 * length);
    self->product = take(room, &used, 2 * length + 2);
    self->estimate = take(room, &used, 2 * length + 2);
    for (size_t i = 0; i < 2; i++) {
        self->factors[i] = take(room, &used, length);
        self->coefficients.limb[i + 1] = take(room, &used, 2 * length + 2);
    }
    return used;
}

static void set_constants(ntt_field *self, const mpz_t modulus) {
    const size_t n = self->field.limbs;
    const unsigned spare_bits = (unsigned)(GMP_NUMB_BITS * n - px_bit_length(modulus));
    mpn_mul_1(self->shifted, self->field.modulus, n, (mp_limb_t)1 << spare_bits);
    mpn_com(self->product, self->product, 2 * n);
    mpn_tdiv_qr(self->estimate, self->product, 0, self->product, 2 * n, self->shifted, n);
    self->estimate[n] = 0;
    for (size_t part = 0; part < PX_NTT_PARTS; part++) {
        self->ops->transform(self->primes, self->whole.length, part, self->mu_spectrum,
                             self->estimate, n);
        self->ops->transform(self->primes, self->wrapped.length, part, self->shifted_spectrum,
                             self->shifted, n);
    }
}

px_field *px_ntt_field_create(const px_ntt_ops *ops, const mpz_t modulus, px_team *team) {
    static const px_field_ops field_ops = {px_copy_value, decode, mul, px_sqr_by_mul};
    const size_t n = mpz_size(modulus);
    size_t length = PX_NTT_MIN_LENGTH;
    while (length < n) {
        length *= 2;
    }
    const size_t words = lay_out(&(ntt_field){0}, NULL, length) + PX_NTT_PRIMES * 2 * length;
    ntt_field *self = px_field_alloc(sizeof *self, &field_ops, modulus, n, words, 0);
    if (!self) {
        return NULL;
    }
    mp_limb_t *room = self->field.own;
    self->ops = ops;
    self->team = team;
    px_ntt_primes_init(self->primes, ops, 2 * length, room + lay_out(self, room, length));
    self->whole = px_ntt_length_for(self->primes, ops, 2 * length);
    self->wrapped = px_ntt_length_for(self->primes, ops, length);
    set_constants(self, modulus);
    return &self->field;
}
