/* A candidate is a choice of method: an immutable value. An executor is a candidate made ready on
 * its processors, with all the buffers that a call needs. */
#ifndef PX_EXECUTOR_H
#define PX_EXECUTOR_H

#include "io/json.h"
#include "ranks/mesh.h"
#include "tune/solver.h"

typedef struct px_executor px_executor;
typedef struct px_executor_type px_executor_type;

typedef struct {
    const px_executor_type *type;
    px_method label; /* as records name it, with the ranks and threads that were offered */
    int ranks;
    int members;          /* threads of a lone rank that each stand in for a rank; otherwise 1 */
    int team;             /* threads that share the work of each rank; 1 if there are members */
    double seconds;       /* predicted for a whole call, rank 0's orders included */
    double build_seconds; /* to make it ready: predicted, or 0; measured in an executor's copy */
    bool costly;        /* to make ready, so that waits until the leader proves slower than this */
    bool follows_paces; /* of its ranks or members, as real calls show them */
    void *recipe;       /* the type's own; sent between ranks by memcpy */
    size_t recipe_bytes;
} px_candidate;

static inline int px_processors_of(const px_candidate *candidate) {
    return candidate->ranks * candidate->members * candidate->team;
}

enum { PX_MAX_FINALISTS = 6 };

/* The first is the choice. The others are those that real calls might prove to be faster. Start
 * from {0}. */
typedef struct {
    px_candidate list[PX_MAX_FINALISTS];
    int count;
} px_finalists;

/* Adds a candidate with a copy of its recipe, or with zeros if that is NULL. Returns the copy, or
 * NULL if out of memory. */
void *px_finalists_add(px_finalists *finalists, px_candidate candidate, px_error *error);
void px_finalists_free(px_finalists *finalists);

/* The usual form of a call: results[i] is for tasks[i], for those i that `order` lists. */
typedef struct {
    const px_request *tasks;
    px_value *results;
    size_t *order;
    size_t count;
    size_t repeat; /* if above 1, each result is the next base so many times over */
} px_batch;

/* The actions of a type's own orders start here. */
enum { PX_FIRST_OWN_ACTION = 2 };

struct px_executor_type {
    px_object_type object; /* PX_EXECUTOR */
    size_t size;           /* of a struct that starts with a px_executor */

    /* On rank 0: checks the method, measures what is missing and plans. A method that cannot exist
     * is bad input. Free the finalists in any case. NULL if the cache does not hold this type. */
    bool (*choose)(px_finalists *finalists, px_solver *solver, const px_method *method,
                   const px_work *work, px_error *error);
    /* On rank 0: computes one call, whose form is the type's own. If the world's px_cancel is
     * cancelled, the results are arbitrary. */
    bool (*run)(px_executor *executor, void *call, px_error *error);
    /* On each rank. Clearing follows whether or not building has succeeded. Only a type that uses
     * other ranks serves orders. */
    bool (*build)(px_executor *executor, const px_value *base, px_error *error);
    void (*serve)(px_executor *executor, const px_order *order);
    void (*clear)(px_executor *executor);
    /* One line for --verbose, which starts with `what`. */
    void (*describe)(const px_executor *executor, const char *what, char *text, size_t size);

    /* Optional. */

    /* Members for a manifest, `predicted_seconds` for each of `batch` answers among them. */
    void (*write_plan)(const px_candidate *candidate, size_t batch, px_json *json);
    /* Mends the pointers that a recipe has into itself, after it was copied. */
    void (*relocate)(void *recipe);
    /* On rank 0: fits the executor's own copy of the recipe to its new paces. Returns whether that
     * changed it. */
    bool (*replan)(px_executor *executor);
    /* A sentence for `bench` to print about it. */
    void (*note)(const px_candidate *candidate, char *text, size_t size);
};

px_object *px_executor_build(const px_object *head, px_packet *description, bool *ok,
                             px_error *error);
void px_executor_serve(px_object *object, const px_order *order);
#define PX_EXECUTOR                                                                                \
    { px_executor_build, px_executor_serve }

enum { PX_TIMED_RUNS = 7 };

/* One member's latest runs, each as its time of computing over the time that was planned. */
typedef struct {
    _Alignas(PX_CACHE_LINE) double shares[PX_TIMED_RUNS];
    size_t count;
} px_timed_runs;

struct px_executor {
    px_object object;
    px_solver *solver;
    px_candidate candidate; /* with a copy of the recipe */
    px_domain domain;
    px_team *team;        /* the pool's; NULL without threads */
    px_mesh *mesh;        /* between the members, if there are several */
    px_timed_runs *timed; /* by member; NULL unless it follows paces */

    /* On rank 0. */
    px_pace *paces; /* by rank or member; NULL unless it follows them */
    double unreviewed_seconds;
};

/* These run on rank 0, while the other ranks serve its orders. */

/* `base` is NULL unless the type needs one. Release it with px_object_destroy. */
px_executor *px_executor_create(px_solver *solver, const px_candidate *candidate,
                                const px_domain *domain, const px_value *base, px_error *error);

/* Sends the order to each of its ranks but 0. */
static inline void px_executor_order(const px_executor *executor, px_order order) {
    px_object_order(&executor->object, 1, executor->object.ranks, order);
}

/* Between runs: now and then compares the processors' real times with the plan's, and plans again
 * if they have drifted. Returns true if the plan has changed. */
bool px_executor_review(px_executor *executor);

/* ---- On each processor ---- */

/* What a member uses to reach the other members or ranks. */
px_comm px_executor_comm(const px_executor *executor, int member);

/* Notes that a member computed for so long, in a run that was planned to take it `planned`, in any
 * unit that all the processors keep to. */
void px_executor_note(px_executor *executor, int member, double seconds, double planned);

#endif
