/* The methods, each of which draws a task map. */
#ifndef PX_PARALLEL_METHODS_H
#define PX_PARALLEL_METHODS_H

#include "arith/field/parallel/map.h"

px_drawing px_draw_montgomery; /* 2 or more threads */
px_drawing px_draw_bipartite;  /* 2 or 4 */
px_drawing px_draw_tripartite; /* 2 or 3 */
px_drawing px_draw_karatsuba;  /* 1 to 3 */

/* 2 or more threads. These replace an arity of 0 by the usual one. */
px_drawing px_draw_multipartite_v1;
px_drawing px_draw_multipartite_v2;

#endif
