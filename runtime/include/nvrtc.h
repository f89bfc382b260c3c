/* Compiles CUDA source at run time. libcocl's entry points are generated from this file. */
#ifndef __NVRTC_H__
#define __NVRTC_H__

#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum nvrtcResult {
  NVRTC_SUCCESS = 0,
  NVRTC_ERROR_INVALID_INPUT = 1,
  NVRTC_ERROR_INVALID_PROGRAM = 2,
  NVRTC_ERROR_INVALID_OPTION = 3,
  NVRTC_ERROR_COMPILATION = 4,
  NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID = 5,
  NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION = 6,
  NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION = 7,
  NVRTC_ERROR_OUT_OF_MEMORY = 8,
  NVRTC_ERROR_INTERNAL_ERROR = 9,
  NVRTC_ERROR_PROGRAM_CREATION_FAILURE = 10,
  NVRTC_ERROR_BUILTIN_OPERATION_FAILURE = 11
} nvrtcResult;

typedef struct nvrtcProgram_st *nvrtcProgram;

#pragma GCC visibility push(default)

const char *nvrtcGetErrorString(nvrtcResult result);
nvrtcResult nvrtcVersion(int *major, int *minor);
nvrtcResult nvrtcGetNumSupportedArchs(int *count);
nvrtcResult nvrtcGetSupportedArchs(int *architectures);

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name,
                               int headerCount, const char *const *headers,
                               const char *const *headerNames);
nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program);
nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char *expression);
nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options);
nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char *expression, const char **name);
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *size);
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *log);

/* Both pairs give a cocl module, as text with a NUL at its end. */
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t *size);
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char *image);
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *size);
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *image);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
