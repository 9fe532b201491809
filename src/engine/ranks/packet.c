#include "ranks/packet.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Packets travel in pieces, so that a receiver without the memory can still drain them. */
enum { PIECE = 1 << 14 };

void px_packet_free(px_packet *packet) {
    free(packet->bytes);
    *packet = (px_packet){0};
}

void px_put(px_packet *packet, const void *data, size_t bytes) {
    packet->failed = packet->failed || !px_make_room(&packet->bytes, &packet->capacity,
                                                     packet->length + bytes, 1, &(px_error){0});
    if (!packet->failed && packet->bytes && bytes > 0) {
        memcpy(packet->bytes + packet->length, data, bytes);
        packet->length += bytes;
    }
}

void px_get(px_packet *packet, void *data, size_t bytes) {
    if (packet->failed || !packet->bytes || packet->position + bytes > packet->length) {
        memset(data, 0, bytes);
        return;
    }
    memcpy(data, packet->bytes + packet->position, bytes);
    packet->position += bytes;
}

void px_put_number(px_packet *packet, const mpz_t x) {
    const mp_size_t size = mpz_sgn(x) * (mp_size_t)mpz_size(x);
    px_put(packet, &size, sizeof size);
    px_put(packet, mpz_limbs_read(x), mpz_size(x) * sizeof(mp_limb_t));
}

void px_get_number(px_packet *packet, mpz_t x) {
    mp_size_t size = 0;
    px_get(packet, &size, sizeof size);
    px_get(packet, mpz_limbs_write(x, PX_MAX(labs(size), 1)),
           (size_t)labs(size) * sizeof(mp_limb_t));
    mpz_limbs_finish(x, size);
}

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

void px_put_domain(px_packet *packet, const px_domain *domain) {
    px_put(packet, domain, offsetof(px_domain, modulus));
    for (const mpz_srcptr *x = (mpz_srcptr[]){PX_DOMAIN_NUMBERS(domain), NULL}; *x; x++) {
        px_put_number(packet, *x);
    }
}

void px_get_domain(px_packet *packet, px_domain *domain) {
    px_get(packet, domain, offsetof(px_domain, modulus));
    for (const mpz_ptr *x = (mpz_ptr[]){PX_DOMAIN_NUMBERS(domain), NULL}; *x; x++) {
        px_get_number(packet, *x);
    }
}

void px_packet_send(const px_packet *packet, const px_comm *comm, int to) {
    const size_t length = packet->failed ? SIZE_MAX : packet->length;
    px_send(comm, to, &length, sizeof length);
    for (size_t at = 0; !packet->failed && at < length; at += PIECE) {
        px_send(comm, to, packet->bytes + at, PX_MIN(length - at, PIECE));
    }
}

void px_packet_recv(px_packet *packet, const px_comm *comm, int from) {
    size_t length = 0;
    px_recv(comm, from, &length, sizeof length);
    *packet = (px_packet){.failed = length == SIZE_MAX};
    for (size_t at = 0; length != SIZE_MAX && at < length; at += PIECE) {
        char piece[PIECE];
        px_recv(comm, from, piece, PX_MIN(length - at, PIECE));
        px_put(packet, piece, PX_MIN(length - at, PIECE));
    }
}
