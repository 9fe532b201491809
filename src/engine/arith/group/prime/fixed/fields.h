/* The fields that both kernels have, from whichever blocks were included first. */
#include "arith/group/prime/fixed/arithmetic.h"

#define NAME p256
#define LIMBS 4
#define PRIME PX_P256
#define REDUCE reduce_p256
#include "arith/group/prime/fixed/instance.h"

#define NAME secp256k1
#define LIMBS 4
#define PRIME PX_SECP256K1
#define REDUCE reduce_secp256k1
#include "arith/group/prime/fixed/instance.h"

#define NAME p384
#define LIMBS 6
#define PRIME PX_P384
#define REDUCE reduce_p384
#include "arith/group/prime/fixed/instance.h"

#define NAME p521
#define LIMBS 9
#define PRIME PX_P521
#define REDUCE reduce_p521
#include "arith/group/prime/fixed/instance.h"

#define NAME any3
#define LIMBS 3
#define PRIME PX_ANY_PRIME
#define REDUCE reduce_montgomery
#include "arith/group/prime/fixed/instance.h"

#define NAME any4
#define LIMBS 4
#define PRIME PX_ANY_PRIME
#define REDUCE reduce_montgomery
#include "arith/group/prime/fixed/instance.h"

#define NAME any5
#define LIMBS 5
#define PRIME PX_ANY_PRIME
#define REDUCE reduce_montgomery
#include "arith/group/prime/fixed/instance.h"

#define NAME any6
#define LIMBS 6
#define PRIME PX_ANY_PRIME
#define REDUCE reduce_montgomery
#include "arith/group/prime/fixed/instance.h"

#define NAME any7
#define LIMBS 7
#define PRIME PX_ANY_PRIME
#define REDUCE reduce_montgomery
#include "arith/group/prime/fixed/instance.h"

#define NAME any8
#define LIMBS 8
#define PRIME PX_ANY_PRIME
#define REDUCE reduce_montgomery
#include "arith/group/prime/fixed/instance.h"

#define NAME any9
#define LIMBS 9
#define PRIME PX_ANY_PRIME
#define REDUCE reduce_montgomery
#include "arith/group/prime/fixed/instance.h"

#define SHARED_FIELDS                                                                              \
    &p256_field, &secp256k1_field, &p384_field, &p521_field, &any3_field, &any4_field,             \
        &any5_field, &any6_field, &any7_field, &any8_field, &any9_field
