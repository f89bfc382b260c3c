// libgomp's interface, for the host code of CUDA sources. clang cannot read GCC's own omp.h.
#pragma once

typedef struct {
    int state;
} omp_lock_t;

typedef struct {
    void *state[2];
} omp_nest_lock_t;

typedef enum omp_sched_t {
    omp_sched_static = 1,
    omp_sched_dynamic = 2,
    omp_sched_guided = 3,
    omp_sched_auto = 4
} omp_sched_t;

extern "C" {

int omp_get_thread_num(void) noexcept;
int omp_get_num_threads(void) noexcept;
void omp_set_num_threads(int) noexcept;
int omp_get_max_threads(void) noexcept;
int omp_get_thread_limit(void) noexcept;
int omp_get_num_procs(void) noexcept;
int omp_in_parallel(void) noexcept;

int omp_get_dynamic(void) noexcept;
void omp_set_dynamic(int) noexcept;
void omp_get_schedule(omp_sched_t *, int *) noexcept;
void omp_set_schedule(omp_sched_t, int) noexcept;

int omp_get_nested(void) noexcept;
void omp_set_nested(int) noexcept;
int omp_get_max_active_levels(void) noexcept;
void omp_set_max_active_levels(int) noexcept;
int omp_get_level(void) noexcept;
int omp_get_active_level(void) noexcept;
int omp_get_ancestor_thread_num(int) noexcept;
int omp_get_team_size(int) noexcept;

void omp_init_lock(omp_lock_t *) noexcept;
void omp_destroy_lock(omp_lock_t *) noexcept;
void omp_set_lock(omp_lock_t *) noexcept;
void omp_unset_lock(omp_lock_t *) noexcept;
int omp_test_lock(omp_lock_t *) noexcept;

void omp_init_nest_lock(omp_nest_lock_t *) noexcept;
void omp_destroy_nest_lock(omp_nest_lock_t *) noexcept;
void omp_set_nest_lock(omp_nest_lock_t *) noexcept;
void omp_unset_nest_lock(omp_nest_lock_t *) noexcept;
int omp_test_nest_lock(omp_nest_lock_t *) noexcept;

double omp_get_wtime(void) noexcept;
double omp_get_wtick(void) noexcept;

}  // extern "C"
