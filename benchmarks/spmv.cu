// Sparse matrix times vector, one row a thread. The matrix is a struct of pointers, by value.
#include "bench.h"

constexpr int mean_row_length = 16;

struct SparseMatrix {
  int rows;
  const int* row_starts;
  const int* columns;
  const float* values;
};

// Columns lie near the diagonal, as in a mesh.
struct Band {
  int rows;
  __host__ __device__ int operator()(unsigned entry) const {
    return (entry / mean_row_length + bench::hash(entry) % 4096) % rows;
  }
};

__global__ void multiply(SparseMatrix matrix, const float* x, float* y) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= matrix.rows) return;
  float sum = 0;
  for (int i = matrix.row_starts[row]; i < matrix.row_starts[row + 1]; ++i)
    sum += matrix.values[i] * x[matrix.columns[i]];
  y[row] = sum;
}

int main(int argc, char** argv) {
  const int rows = bench::size(argc, argv, 1 << 22, 5000);
  std::vector<int> starts = {0};
  for (int row = 0; row < rows; ++row)
    starts.push_back(starts.back() + bench::hash(row) % (2 * mean_row_length + 1));
  check::DeviceArray<int> row_starts(starts);
  bench::Input<int, Band> columns(starts.back(), {rows});
  bench::Input<> values(starts.back(), {1}), x(rows, {2});
  bench::Output<> y(rows);
  const SparseMatrix matrix = {rows, row_starts, columns, values};
  bench::time([&] { multiply<<<bench::blocks(rows, 256), 256>>>(matrix, x, y); });
  auto reference = [&](int row) {
    double sum = 0;
    for (int i = starts[row]; i < starts[row + 1]; ++i) sum += values.at(i) * x.at(columns.at(i));
    return sum;
  };
  bench::verify(y, reference, 1e-5);
  return bench::report();
}
