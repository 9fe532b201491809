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

#define LIMBS 3
#include "arith/group/prime/fixed/instance.h"

#define LIMBS 4
#include "arith/group/prime/fixed/instance.h"

#define LIMBS 5
#include "arith/group/prime/fixed/instance.h"

#define LIMBS 6
#include "arith/group/prime/fixed/instance.h"

#define LIMBS 7
#include "arith/group/prime/fixed/instance.h"

#define LIMBS 8
#include "arith/group/prime/fixed/instance.h"

#define LIMBS 9
#include "arith/group/prime/fixed/instance.h"

#define SHARED_FIELDS                                                                              \
    &p256_field, &secp256k1_field, &p384_field, &p521_field, &any_3_field, &any_4_field,           \
        &any_5_field, &any_6_field, &any_7_field, &any_8_field, &any_9_field
