#include "ranks/packing.h"

void px_put_value(px_packet *packet, const px_value *value) {
    px_put(packet, &value->infinity, sizeof value->infinity);
    px_put_number(packet, value->x);
    px_put_number(packet, value->y);
}

void px_get_value(px_packet *packet, px_value *value) {
    px_get(packet, &value->infinity, sizeof value->infinity);
    px_get_number(packet, value->x);
    px_get_number(packet, value->y);
}

#define DOMAIN_NUMBERS(d)                                                                          \
    { (d)->modulus, (d)->a, (d)->b, (d)->gx, (d)->gy, (d)->order, (d)->cofactor }

void px_put_domain(px_packet *packet, const px_domain *domain) {
    const mpz_srcptr numbers[] = DOMAIN_NUMBERS(domain);
    px_put(packet, &domain->kind, sizeof domain->kind);
    px_put(packet, domain->name, sizeof domain->name);
    px_put(packet, &domain->subgroup, sizeof domain->subgroup);
    px_put(packet, &domain->has_generator, sizeof domain->has_generator);
    for (size_t i = 0; i < sizeof numbers / sizeof(mpz_srcptr); i++) {
        px_put_number(packet, numbers[i]);
    }
}

void px_get_domain(px_packet *packet, px_domain *domain) {
    const mpz_ptr numbers[] = DOMAIN_NUMBERS(domain);
    px_get(packet, &domain->kind, sizeof domain->kind);
    px_get(packet, domain->name, sizeof domain->name);
    px_get(packet, &domain->subgroup, sizeof domain->subgroup);
    px_get(packet, &domain->has_generator, sizeof domain->has_generator);
    for (size_t i = 0; i < sizeof numbers / sizeof(mpz_ptr); i++) {
        px_get_number(packet, numbers[i]);
    }
}
