// OpenMP in the host code of a CUDA source, on more than one thread.
#include <omp.h>

#include <vector>

#include "../../kernels/check.h"

int main() {
  const int n = 1001;
  omp_set_num_threads(3);
  omp_set_max_active_levels(2);

  int seen = 0, singles = 0, masters = 0;
#pragma omp parallel num_threads(4)
  {
#pragma omp critical
    seen += 1 << omp_get_thread_num();
#pragma omp single
    singles++;
#pragma omp master
    masters++;
#pragma omp parallel if (n < 0)
#pragma omp critical(named)
    masters += omp_get_thread_num();
  }
  CHECK(seen == 15 && singles == 1 && masters == 1);

  long sum = 0;
  int last = -1;
#pragma omp parallel for reduction(+ : sum) lastprivate(last)
  for (int i = n; i > 0; i -= 2) sum += last = i;
  CHECK(sum == 501 * 501 && last == 1);

  std::vector<int> owner(n, -1), visits(n), order;
#pragma omp parallel
  {
#pragma omp for schedule(static, 7) lastprivate(last)
    for (size_t i = 0; i < n; i++) owner[last = i] = omp_get_thread_num();
#pragma omp for nowait
    for (unsigned i = 0; i < 2; i++) visits[i] += 10;
#pragma omp barrier
#pragma omp for schedule(dynamic, 2)
    for (int row = 0; row < 7; row++) {
#pragma omp parallel for schedule(guided) num_threads(2)
      for (int i = 0; i < 143; i++) visits[row * 143 + i]++;
    }
#pragma omp for ordered
    for (long i = 0; i < n; i++) {
#pragma omp ordered
      order.push_back(i);
    }
  }
  CHECK(last == n - 1 && order.size() == n);
  for (int i = 0; i < n; i++) {
    CHECK(owner[i] == i / 7 % 3 && visits[i] == (i < 2 ? 11 : 1) && order[i] == i);
  }
  return check::result();
}
