/* Domains and values in a packet, for sending them to another rank. */
#ifndef PX_PACKING_H
#define PX_PACKING_H

#include "arith/curve/domain.h"
#include "ranks/packet.h"

void px_put_value(px_packet *packet, const px_value *value);
void px_put_domain(px_packet *packet, const px_domain *domain);

/* These read into an initialised value or domain. */
void px_get_value(px_packet *packet, px_value *value);
void px_get_domain(px_packet *packet, px_domain *domain);

#endif
