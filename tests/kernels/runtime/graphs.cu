// Captured and explicit graphs: order, replay, queries, clones, updates, and what capture refuses.
#include "../check.h"

__global__ void append(unsigned* number, unsigned digit) { *number = *number * 10 + digit; }

static cudaStream_t origin, side;
static cudaEvent_t forked, joined;
static unsigned *pinned, *number;

static void CUDART_CB double_it(void* value) { *static_cast<unsigned*>(value) *= 2; }

static unsigned replay(cudaGraphExec_t executable, unsigned start) {
  pinned[0] = start;
  CHECK_CUDA(cudaGraphLaunch(executable, side));
  CHECK_CUDA(cudaStreamSynchronize(side));
  return pinned[1];
}

static cudaGraph_t capture(unsigned digit, bool longer) {
  cudaGraph_t graph;
  cudaStreamCaptureStatus status;
  CHECK_CUDA(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
  CHECK_CUDA(cudaMemcpyAsync(number, pinned, 4, cudaMemcpyHostToDevice, origin));
  CHECK_CUDA(cudaEventRecord(forked, origin));
  CHECK_CUDA(cudaStreamWaitEvent(side, forked));
  CHECK_CUDA(cudaStreamIsCapturing(side, &status));
  CHECK_EQ(status, cudaStreamCaptureStatusActive);
  append<<<1, 1, 0, side>>>(number, digit);
  CHECK_CUDA(cudaMemsetAsync(number + 1, 7, 4, origin));
  CHECK_CUDA(cudaEventRecord(joined, side));
  CHECK_CUDA(cudaStreamWaitEvent(origin, joined));
  if (longer) append<<<1, 1, 0, origin>>>(number, 0);
  CHECK_CUDA(cudaMemcpyAsync(pinned + 1, number, 8, cudaMemcpyDeviceToHost, origin));
  CHECK_CUDA(cudaLaunchHostFunc(origin, double_it, pinned + 1));
  CHECK_CUDA(cudaStreamEndCapture(origin, &graph));
  return graph;
}

static void captured_graphs() {
  pinned[1] = 99;
  cudaGraph_t graph = capture(3, false);
  size_t nodes, edges, roots;
  CHECK_CUDA(cudaGraphGetNodes(graph, nullptr, &nodes));
  CHECK_CUDA(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges));
  CHECK_CUDA(cudaGraphGetRootNodes(graph, nullptr, &roots));
  CHECK(nodes == 5 && edges == 5 && roots == 1);
  cudaGraphExec_t executable;
  CHECK_CUDA(cudaGraphInstantiate(&executable, graph));
  CHECK_CUDA(cudaGraphDestroy(graph));
  CHECK_CUDA(cudaDeviceSynchronize());
  CHECK_EQ(pinned[1], 99u);
  CHECK_EQ(replay(executable, 1), 26u);
  CHECK_EQ(replay(executable, 2), 46u);
  CHECK_EQ(pinned[2], 0x07070707u);

  cudaGraphExecUpdateResultInfo information;
  CHECK_CUDA(cudaGraphExecUpdate(executable, capture(4, false), &information));
  CHECK_STATUS(cudaGraphExecUpdate(executable, capture(5, true), &information),
               cudaErrorGraphExecUpdateFailure);
  CHECK_EQ(information.result, cudaGraphExecUpdateErrorTopologyChanged);
  CHECK_EQ(replay(executable, 2), 48u);
  CHECK_CUDA(cudaGraphExecDestroy(executable));
}

static void explicit_graphs() {
  cudaGraph_t graph, child, clone;
  cudaGraphNode_t read, fill, kernel, inner, nested, empty, host, record, twin;
  CHECK_CUDA(cudaGraphCreate(&graph, 0));
  CHECK_CUDA(cudaGraphCreate(&child, 0));
  unsigned digit = 1;
  void* arguments[] = {&number, &digit};
  cudaKernelNodeParams launch = {(void*)append, dim3(1), dim3(1), 0, arguments, nullptr};
  cudaMemsetParams pattern = {number, 0, 0x1234, 2, 1, 1};
  cudaHostNodeParams call = {double_it, pinned + 1};

  // The last step is added first, so only the edges can give the right order.
  CHECK_CUDA(cudaGraphAddMemcpyNode1D(&read, graph, nullptr, 0, pinned + 1, number, 4,
                                      cudaMemcpyDeviceToHost));
  CHECK_CUDA(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &pattern));
  CHECK_CUDA(cudaGraphAddKernelNode(&kernel, graph, &fill, 1, &launch));
  digit = 2;
  CHECK_CUDA(cudaGraphAddKernelNode(&inner, child, nullptr, 0, &launch));
  CHECK_CUDA(cudaGraphAddChildGraphNode(&nested, graph, &kernel, 1, child));
  CHECK_CUDA(cudaGraphDestroy(child));
  CHECK_CUDA(cudaGraphAddEmptyNode(&empty, graph, &nested, 1));
  CHECK_CUDA(cudaGraphAddDependencies(graph, &empty, &read, nullptr, 1));
  CHECK_CUDA(cudaGraphAddHostNode(&host, graph, &read, 1, &call));
  CHECK_CUDA(cudaGraphAddEventRecordNode(&record, graph, &host, 1, joined));
  CHECK_STATUS(cudaGraphAddDependencies(graph, &empty, &read, nullptr, 1), cudaErrorInvalidValue);

  cudaKernelNodeParams seen;
  cudaGraphNodeType type;
  CHECK_CUDA(cudaGraphKernelNodeGetParams(kernel, &seen));
  CHECK_EQ(*static_cast<unsigned*>(seen.kernelParams[1]), 1u);
  CHECK_CUDA(cudaGraphNodeGetType(nested, &type));
  CHECK_EQ(type, cudaGraphNodeTypeGraph);

  auto run = [](cudaGraphExec_t executable) {
    CHECK_CUDA(cudaMemsetAsync(number, 0, 4, side));
    CHECK_CUDA(cudaGraphLaunch(executable, side));
    CHECK_CUDA(cudaEventSynchronize(joined));
    return pinned[1];
  };
  cudaGraphExec_t executable, cloned;
  CHECK_CUDA(cudaGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  CHECK_CUDA(cudaGraphClone(&clone, graph));
  CHECK_CUDA(cudaGraphNodeFindInClone(&twin, kernel, clone));
  digit = 7;
  CHECK_CUDA(cudaGraphKernelNodeSetParams(twin, &launch));
  CHECK_CUDA(cudaGraphInstantiateWithFlags(&cloned, clone, 0));
  CHECK_EQ(run(executable), 2u * 466012);  // 0x1234 is 4660
  CHECK_EQ(run(cloned), 2u * 466072);

  digit = 9;
  pattern.value = 0x0101;
  CHECK_CUDA(cudaGraphExecKernelNodeSetParams(executable, kernel, &launch));
  CHECK_CUDA(cudaGraphExecMemsetNodeSetParams(executable, fill, &pattern));
  CHECK_EQ(run(executable), 2u * 25792);
  CHECK_CUDA(cudaGraphNodeSetEnabled(executable, kernel, 0));
  CHECK_EQ(run(executable), 2u * 2572);

  CHECK_CUDA(cudaGraphAddDependencies(graph, &host, &fill, nullptr, 1));
  CHECK_STATUS(cudaGraphInstantiate(&cloned, graph), cudaErrorInvalidValue);  // a cycle
  CHECK_CUDA(cudaGraphDestroyNode(host));
  CHECK_CUDA(cudaGraphInstantiate(&cloned, graph));
}

// One node copies a 2 x 2 x 2 corner out of a cube of 3 x 3 x 3 bytes.
static void copies_of_boxes() {
  unsigned char* cube;
  CHECK_CUDA(cudaMallocHost(&cube, 27));
  check::DeviceArray<unsigned char> corner(8, 0);
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(cube, 3, 3, 3);
  copy.srcPos = make_cudaPos(1, 1, 1);
  copy.dstPtr = make_cudaPitchedPtr(corner, 2, 2, 2);
  copy.extent = make_cudaExtent(2, 2, 2);
  copy.kind = cudaMemcpyHostToDevice;
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphExec_t executable;
  CHECK_CUDA(cudaGraphCreate(&graph, 0));
  CHECK_CUDA(cudaGraphAddMemcpyNode(&node, graph, nullptr, 0, &copy));
  copy = {};  // the node has its own parameters, and reads the data only when it runs
  for (int i = 0; i < 27; ++i) cube[i] = i;
  CHECK_CUDA(cudaGraphInstantiate(&executable, graph));
  CHECK_CUDA(cudaGraphLaunch(executable, side));
  CHECK_EQ(corner.read(), std::vector<unsigned char>{13, 14, 16, 17, 22, 23, 25, 26});
}

static void refusals() {
  cudaGraph_t graph;
  auto begin = [] { CHECK_CUDA(cudaStreamBeginCapture(origin, cudaStreamCaptureModeRelaxed)); };
  auto spoilt = [&] {
    CHECK_STATUS(cudaStreamEndCapture(origin, &graph), cudaErrorStreamCaptureInvalidated);
  };
  CHECK_CUDA(cudaDeviceSynchronize());
  begin();
  CHECK_STATUS(cudaStreamQuery(origin), cudaErrorStreamCaptureUnsupported);
  spoilt();
  begin();
  CHECK_STATUS(cudaMemsetAsync(number, 0, 4, cudaStreamLegacy), cudaErrorStreamCaptureImplicit);
  spoilt();
  begin();
  CHECK_CUDA(cudaEventRecord(forked, origin));
  CHECK_CUDA(cudaStreamWaitEvent(side, forked));
  append<<<1, 1, 0, side>>>(number, 1);
  CHECK_STATUS(cudaStreamEndCapture(origin, &graph), cudaErrorStreamCaptureUnjoined);
  cudaGetLastError();
}

int main() {
  for (auto* stream : {&origin, &side}) CHECK_CUDA(cudaStreamCreate(stream));
  for (auto* event : {&forked, &joined}) CHECK_CUDA(cudaEventCreate(event));
  CHECK_CUDA(cudaMallocHost(&pinned, 12));
  CHECK_CUDA(cudaMalloc(&number, 8));
  copies_of_boxes();
  captured_graphs();
  explicit_graphs();
  refusals();
  return check::result();
}
