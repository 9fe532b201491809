/* Set-up data of any length, written on one rank and read in the same order on another. */
#ifndef PX_PACKET_H
#define PX_PACKET_H

#include "arith/curve/domain.h"
#include "ranks/comm.h"

/* Start from {0}. Once memory runs out, `failed` is set, writes do nothing and reads give zeros. */
typedef struct {
    char *bytes;
    size_t length, capacity, position;
    bool failed;
} px_packet;

void px_packet_free(px_packet *packet);

void px_put(px_packet *packet, const void *data, size_t bytes);
void px_put_number(px_packet *packet, const mpz_t x);
void px_put_value(px_packet *packet, const px_value *value);
void px_put_domain(px_packet *packet, const px_domain *domain);

/* A number, value or domain must be initialised. */
void px_get(px_packet *packet, void *data, size_t bytes);
void px_get_number(px_packet *packet, mpz_t x);
void px_get_value(px_packet *packet, px_value *value);
void px_get_domain(px_packet *packet, px_domain *domain);

/* A packet that failed arrives as failed. */
void px_packet_send(const px_packet *packet, const px_comm *comm, int to);
void px_packet_recv(px_packet *packet, const px_comm *comm, int from);

#endif
