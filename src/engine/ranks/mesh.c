#include "ranks/mesh.h"

#include "base/limbs.h"
#include "ranks/transport/ring.h"

struct px_mesh {
    int size;
    px_waiting waiting;
    _Alignas(PX_CACHE_LINE) px_ring rings[]; /* by sender, then receiver */
};

static px_ring *ring_between(const px_comm *comm, int from, int to) {
    px_mesh *mesh = comm->state;
    return &mesh->rings[from * mesh->size + to];
}

static void mesh_send(const px_comm *comm, int to, const void *data, size_t bytes) {
    px_ring_write(ring_between(comm, comm->rank, to), data, bytes,
                  &((px_mesh *)comm->state)->waiting);
}

static void mesh_recv(const px_comm *comm, int from, void *data, size_t bytes) {
    px_ring_read(ring_between(comm, from, comm->rank), data, bytes,
                 &((px_mesh *)comm->state)->waiting);
}

static int mesh_recv_any(const px_comm *comm, void *data, size_t bytes, bool wait) {
    px_wait state = px_wait_start(&((px_mesh *)comm->state)->waiting);
    for (;; px_wait_step(&state)) {
        for (int from = 1; from < comm->size; from++) {
            if (px_ring_has_data(ring_between(comm, from, 0))) {
                mesh_recv(comm, from, data, bytes);
                return from;
            }
        }
        if (!wait) {
            return -1;
        }
    }
}

static void poll_cancel(void *cancel) {
    px_cancel_poll(cancel);
}

px_mesh *px_mesh_create(int size, bool crowded, px_cancel *cancel) {
    px_mesh *mesh = px_alloc(1, sizeof *mesh + (size_t)size * (size_t)size * sizeof(px_ring));
    if (mesh) {
        mesh->size = size;
        mesh->waiting = (px_waiting){crowded, poll_cancel, cancel};
    }
    return mesh;
}

px_comm px_mesh_comm(px_mesh *mesh, int member) {
    return (px_comm){member, mesh->size, mesh_send, mesh_recv, mesh, mesh_send, mesh_recv_any};
}
