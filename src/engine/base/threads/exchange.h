/* Rounds in which each member of a team writes a message that all the others read. Every member
 * opens and publishes one message in each round. It may open the next when it has received the
 * messages of all the others, or in a later task of the team. */
#ifndef PX_EXCHANGE_H
#define PX_EXCHANGE_H

#include <stddef.h>

#include "base/threads/team.h"

typedef struct px_exchange px_exchange;

/* For the team's first `members` members. NULL without memory. Release with px_free. */
px_exchange *px_exchange_create(const px_team *team, size_t members, size_t message_bytes);

/* Where the member writes its next message, aligned to a cache line. */
void *px_exchange_open(px_exchange *exchange, size_t member);
void px_exchange_publish(px_exchange *exchange, size_t member);

/* Waits for all messages of the round in which `member` last published, and returns member 0's.
 * Each next member's lies px_exchange_spacing bytes further. */
const void *px_exchange_receive(px_exchange *exchange, size_t member);
size_t px_exchange_spacing(const px_exchange *exchange);

#endif
