#include "workload/tasks.h"

static bool reserve(px_task_list *list, size_t capacity) {
    if (capacity <= list->capacity) {
        return true;
    }
    px_tasks_free(list);
    list->tasks = px_alloc(capacity, sizeof *list->tasks);
    list->results = px_alloc(capacity, sizeof *list->results);
    list->order = px_alloc(capacity, sizeof *list->order);
    if (!list->tasks || !list->results || !list->order) {
        return false;
    }
    for (; list->capacity < capacity; list->capacity++) {
        px_request_init(&list->tasks[list->capacity], NULL);
        px_value_init(&list->results[list->capacity]);
    }
    return true;
}

bool px_tasks_split(px_task_list *list, const px_workload *workload, const px_request *requests,
                    size_t count) {
    const px_workload *spec = workload;
    const size_t each = px_tasks_per_request(workload, list->crt);
    if (!reserve(list, count * each)) {
        return false;
    }
    list->count = count * each;
    for (size_t i = 0; i < count; i++) {
        if (list->crt) {
            px_crt_split(list->crt, &list->tasks[i * each], &requests[i]);
        } else {
            spec->split(&list->tasks[i * each], &requests[i]);
        }
    }
    for (size_t i = 0; i < list->count; i++) {
        list->order[i] = i;
    }
    return true;
}

void px_tasks_join(px_task_list *list, const px_workload *workload, const px_request *requests,
                   px_value *answers) {
    const px_workload *spec = workload;
    const size_t each = px_tasks_per_request(workload, list->crt);
    for (size_t i = 0; i < list->count / each; i++) {
        px_value *results = &list->results[i * each];
        if (list->crt) {
            px_crt_join(list->crt, &answers[i], results);
        } else if (spec->join) {
            spec->join(&answers[i], &requests[i], results);
        } else {
            const px_value former = answers[i];
            answers[i] = *results;
            *results = former;
        }
    }
}

void px_tasks_free(px_task_list *list) {
    for (size_t i = 0; i < list->capacity; i++) {
        px_request_clear(&list->tasks[i]);
        px_value_clear(&list->results[i]);
    }
    px_free(list->tasks);
    px_free(list->results);
    px_free(list->order);
    *list = (px_task_list){.crt = list->crt};
}
