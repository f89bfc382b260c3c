/* NVTX annotations. They are for a profiler that attaches to the process, and none attaches to
   cocl, so every call behaves as NVTX does without one. Nothing needs to be linked. */
#ifndef COCL_NVTX_H
#define COCL_NVTX_H

#include <stddef.h>
#include <stdint.h>

#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))
#define NVTX_NO_PUSH_POP_TRACKING (-2)

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomain_st *nvtxDomainHandle_t;
typedef struct nvtxString_st *nvtxStringHandle_t;

typedef enum nvtxColorType_t { NVTX_COLOR_UNKNOWN = 0, NVTX_COLOR_ARGB = 1 } nvtxColorType_t;

typedef enum nvtxMessageType_t {
  NVTX_MESSAGE_UNKNOWN = 0,
  NVTX_MESSAGE_TYPE_ASCII = 1,
  NVTX_MESSAGE_TYPE_UNICODE = 2,
  NVTX_MESSAGE_TYPE_REGISTERED = 3
} nvtxMessageType_t;

typedef enum nvtxPayloadType_t {
  NVTX_PAYLOAD_UNKNOWN = 0,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT64 = 1,
  NVTX_PAYLOAD_TYPE_INT64 = 2,
  NVTX_PAYLOAD_TYPE_DOUBLE = 3,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT32 = 4,
  NVTX_PAYLOAD_TYPE_INT32 = 5,
  NVTX_PAYLOAD_TYPE_FLOAT = 6
} nvtxPayloadType_t;

typedef struct nvtxEventAttributes_t {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
    uint32_t uiValue;
    int32_t iValue;
    float fValue;
  } payload;
  int32_t messageType;
  union {
    const char *ascii;
    const wchar_t *unicode;
    nvtxStringHandle_t registered;
  } message;
} nvtxEventAttributes_t;

#define COCL_NVTX1(type, name, First, result) \
  static __inline__ type name(First first) {  \
    (void)first;                              \
    return result;                            \
  }
#define COCL_NVTX2(type, name, First, Second, result)       \
  static __inline__ type name(First first, Second second) { \
    (void)first, (void)second;                              \
    return result;                                          \
  }
#define COCL_NVTX_EVENT const nvtxEventAttributes_t *

COCL_NVTX1(void, nvtxInitialize, const void *, )
COCL_NVTX1(void, nvtxMarkA, const char *, )
COCL_NVTX1(void, nvtxMarkW, const wchar_t *, )
COCL_NVTX1(void, nvtxMarkEx, COCL_NVTX_EVENT, )
COCL_NVTX1(nvtxRangeId_t, nvtxRangeStartA, const char *, 0)
COCL_NVTX1(nvtxRangeId_t, nvtxRangeStartW, const wchar_t *, 0)
COCL_NVTX1(nvtxRangeId_t, nvtxRangeStartEx, COCL_NVTX_EVENT, 0)
COCL_NVTX1(void, nvtxRangeEnd, nvtxRangeId_t, )
COCL_NVTX1(int, nvtxRangePushA, const char *, NVTX_NO_PUSH_POP_TRACKING)
COCL_NVTX1(int, nvtxRangePushW, const wchar_t *, NVTX_NO_PUSH_POP_TRACKING)
COCL_NVTX1(int, nvtxRangePushEx, COCL_NVTX_EVENT, NVTX_NO_PUSH_POP_TRACKING)
static __inline__ int nvtxRangePop(void) { return NVTX_NO_PUSH_POP_TRACKING; }
COCL_NVTX2(void, nvtxNameCategoryA, uint32_t, const char *, )
COCL_NVTX2(void, nvtxNameOsThreadA, uint32_t, const char *, )

COCL_NVTX1(nvtxDomainHandle_t, nvtxDomainCreateA, const char *, 0)
COCL_NVTX1(void, nvtxDomainDestroy, nvtxDomainHandle_t, )
COCL_NVTX2(nvtxStringHandle_t, nvtxDomainRegisterStringA, nvtxDomainHandle_t, const char *, 0)
COCL_NVTX2(void, nvtxDomainMarkEx, nvtxDomainHandle_t, COCL_NVTX_EVENT, )
COCL_NVTX2(nvtxRangeId_t, nvtxDomainRangeStartEx, nvtxDomainHandle_t, COCL_NVTX_EVENT, 0)
COCL_NVTX2(void, nvtxDomainRangeEnd, nvtxDomainHandle_t, nvtxRangeId_t, )
COCL_NVTX2(int, nvtxDomainRangePushEx, nvtxDomainHandle_t, COCL_NVTX_EVENT,
           NVTX_NO_PUSH_POP_TRACKING)
COCL_NVTX1(int, nvtxDomainRangePop, nvtxDomainHandle_t, NVTX_NO_PUSH_POP_TRACKING)

#define nvtxMark nvtxMarkA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxRangePush nvtxRangePushA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxNameOsThread nvtxNameOsThreadA

#endif
