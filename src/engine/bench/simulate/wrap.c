#include "bench/simulate/wrap.h"

/* Moduli cost the same if they have as many limbs, and as many of them belong to the even part. A
 * star marks a curve that is restricted to its subgroup. */
void px_subject_init(px_subject *subject, const px_domain *domain, const char *format, ...) {
    char text[PX_SUBJECT_SIZE / 2 - 1];
    PX_FORMAT_INTO(text, sizeof text, format);
    *subject = (px_subject){0};
    snprintf(subject->name, sizeof subject->name, "%s, %.30s%s of %zu limbs (%zu even)", text,
             domain->kind == PX_RESIDUES ? "modulus" : domain->name, domain->subgroup ? "*" : "",
             mpz_size(domain->modulus), px_limbs_for(mpz_scan1(domain->modulus, 0)));
}

px_routine *px_routine_of(px_subject *subject, const char *name) {
    size_t i = 0;
    while (i + 1 < PX_SUBJECT_OPERATIONS && subject->known[i].name &&
           subject->known[i].name != name) {
        i++;
    }
    if (subject->known[i].name != name) {
        subject->known[i].name = name;
        subject->known[i].operation = px_routine_named("%s: %s", subject->name, name);
    }
    return subject->known[i].operation;
}
