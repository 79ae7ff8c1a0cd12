// Prints the bytes a second of cudaMemcpy within GPU 0, for 256 MiB at a time. With an argument, it
// prints the GPU's number of multiprocessors.
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>

namespace {

void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "device-copy: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

}  // namespace

int main(int argc, char** /*argv*/) {
  if (argc > 1) {
    int count = 0;
    require(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0));
    return std::printf("%d\n", count) < 0;
  }

  constexpr std::size_t kBytes = std::size_t{256} << 20U;
  constexpr int kWarmUp = 5;
  constexpr int kTimed = 200;
  void* from = nullptr;
  void* to = nullptr;
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  require(cudaMalloc(&from, kBytes));
  require(cudaMalloc(&to, kBytes));
  require(cudaMemset(from, 0x5a, kBytes));
  require(cudaEventCreate(&start));
  require(cudaEventCreate(&stop));
  for (int copy = -kWarmUp; copy < kTimed; ++copy) {
    if (copy == 0) require(cudaEventRecord(start));
    require(cudaMemcpyAsync(to, from, kBytes, cudaMemcpyDeviceToDevice));
  }
  require(cudaEventRecord(stop));
  require(cudaEventSynchronize(stop));
  float milliseconds = 0;
  require(cudaEventElapsedTime(&milliseconds, start, stop));
  return std::printf("%.0f\n", 1e3 * kTimed * kBytes / milliseconds) < 0;
}
