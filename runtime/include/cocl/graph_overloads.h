/* The forms that graph functions have in CUDA 11 and CUDA 13: a part of cuda_runtime.h. */

inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                        cudaGraphNode_t *errorNode, char *log, size_t logSize) {
  if (errorNode) *errorNode = 0;
  if (log && logSize) *log = '\0';
  return ::cudaGraphInstantiate(executable, graph, 0);
}

inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                       cudaGraphNode_t *errorNode,
                                       cudaGraphExecUpdateResult *result) {
  cudaGraphExecUpdateResultInfo information = {cudaGraphExecUpdateError, 0, 0, {0}};
  cudaError_t status = ::cudaGraphExecUpdate(executable, graph, &information);
  if (errorNode) *errorNode = information.errorNode;
  if (result) *result = information.result;
  return status;
}

inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                            const cudaGraphNode_t *to, const cudaGraphEdgeData *,
                                            size_t count) {
  return ::cudaGraphAddDependencies(graph, from, to, count);
}

inline cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                               const cudaGraphNode_t *to, const cudaGraphEdgeData *,
                                               size_t count) {
  return ::cudaGraphRemoveDependencies(graph, from, to, count);
}

inline cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                                     cudaGraphEdgeData *, size_t *count) {
  return ::cudaGraphGetEdges(graph, from, to, count);
}

inline cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                                cudaGraphEdgeData *, size_t *count) {
  return ::cudaGraphNodeGetDependencies(node, nodes, count);
}

inline cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                                  cudaGraphEdgeData *, size_t *count) {
  return ::cudaGraphNodeGetDependentNodes(node, nodes, count);
}

inline cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *state,
                                            unsigned long long *id, cudaGraph_t *graph,
                                            const cudaGraphNode_t **dependencies,
                                            const cudaGraphEdgeData **edgeData, size_t *count) {
  if (edgeData) *edgeData = 0;
  return ::cudaStreamGetCaptureInfo(stream, state, id, graph, dependencies, count);
}

inline cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream,
                                                       cudaGraphNode_t *dependencies,
                                                       const cudaGraphEdgeData *, size_t count,
                                                       unsigned int flags) {
  return ::cudaStreamUpdateCaptureDependencies(stream, dependencies, count, flags);
}
