/* NVTX annotations, which `cocl profile` shows. Otherwise every call behaves as NVTX does with no
   profiler attached. Nothing needs to be linked. */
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

/* libcocl has a listener while it is profiled. These numbers are compiled into programs. */
enum cocl_nvtx_action {
  COCL_NVTX_MARK = 0,
  COCL_NVTX_PUSH = 1,
  COCL_NVTX_POP = 2,
  COCL_NVTX_START = 3,
  COCL_NVTX_END = 4,
  COCL_NVTX_DOMAIN = 5,
  COCL_NVTX_STRING = 6,
  COCL_NVTX_NAME_CATEGORY = 7,
  COCL_NVTX_NAME_THREAD = 8,
  COCL_NVTX_NAME_DEVICE = 9,
  COCL_NVTX_NAME_STREAM = 10
};

/* The type of a message, by the ending of a function's name. */
#define COCL_NVTX_A NVTX_MESSAGE_TYPE_ASCII
#define COCL_NVTX_W NVTX_MESSAGE_TYPE_UNICODE
#define COCL_NVTX_EX (-1)

typedef int64_t (*cocl_nvtx_listener_t)(enum cocl_nvtx_action action, const void *domain,
                                        uint64_t number, int type, const void *message);
#ifdef __cplusplus
extern "C" {
#endif
extern cocl_nvtx_listener_t cocl_nvtx_listener __attribute__((weak, visibility("default")));
#ifdef __cplusplus
}
#endif

static __inline__ int64_t cocl_nvtx(enum cocl_nvtx_action action, const void *domain,
                                    uint64_t number, int type, const void *message) {
  if (&cocl_nvtx_listener && cocl_nvtx_listener)
    return cocl_nvtx_listener(action, domain, number, type, message);
  return action == COCL_NVTX_PUSH || action == COCL_NVTX_POP ? NVTX_NO_PUSH_POP_TRACKING : 0;
}

/* The functions that mark a moment or open a range, in all their forms. */
#define COCL_NVTX_EVENTS(type, result, name, action)                          \
  static __inline__ type nvtx##name##A(const char *text) {                    \
    result cocl_nvtx(action, NULL, 0, COCL_NVTX_A, text);                     \
  }                                                                           \
  static __inline__ type nvtx##name##W(const wchar_t *text) {                 \
    result cocl_nvtx(action, NULL, 0, COCL_NVTX_W, text);                     \
  }                                                                           \
  static __inline__ type nvtx##name##Ex(const nvtxEventAttributes_t *event) { \
    result cocl_nvtx(action, NULL, 0, COCL_NVTX_EX, event);                   \
  }                                                                           \
  static __inline__ type nvtxDomain##name##Ex(nvtxDomainHandle_t domain,      \
                                              const nvtxEventAttributes_t *event) { \
    result cocl_nvtx(action, domain, 0, COCL_NVTX_EX, event);                 \
  }

COCL_NVTX_EVENTS(void, (void), Mark, COCL_NVTX_MARK)
COCL_NVTX_EVENTS(int, return (int), RangePush, COCL_NVTX_PUSH)
COCL_NVTX_EVENTS(nvtxRangeId_t, return (nvtxRangeId_t), RangeStart, COCL_NVTX_START)

static __inline__ int nvtxDomainRangePop(nvtxDomainHandle_t domain) {
  return (int)cocl_nvtx(COCL_NVTX_POP, domain, 0, 0, NULL);
}
static __inline__ void nvtxDomainRangeEnd(nvtxDomainHandle_t domain, nvtxRangeId_t range) {
  cocl_nvtx(COCL_NVTX_END, domain, range, 0, NULL);
}
static __inline__ int nvtxRangePop(void) { return nvtxDomainRangePop(NULL); }
static __inline__ void nvtxRangeEnd(nvtxRangeId_t range) { nvtxDomainRangeEnd(NULL, range); }
static __inline__ void nvtxDomainDestroy(nvtxDomainHandle_t domain) { (void)domain; }
static __inline__ void nvtxInitialize(const void *reserved) { (void)reserved; }

/* The functions that give names, for one kind of string. */
#define COCL_NVTX_NAMES(form, Char)                                                             \
  static __inline__ nvtxDomainHandle_t nvtxDomainCreate##form(const Char *name) {               \
    return (nvtxDomainHandle_t)cocl_nvtx(COCL_NVTX_DOMAIN, NULL, 0, COCL_NVTX_##form, name);    \
  }                                                                                             \
  static __inline__ nvtxStringHandle_t nvtxDomainRegisterString##form(nvtxDomainHandle_t domain, \
                                                                      const Char *text) {       \
    return (nvtxStringHandle_t)cocl_nvtx(COCL_NVTX_STRING, domain, 0, COCL_NVTX_##form, text);  \
  }                                                                                             \
  static __inline__ void nvtxDomainNameCategory##form(nvtxDomainHandle_t domain,                \
                                                      uint32_t category, const Char *name) {    \
    cocl_nvtx(COCL_NVTX_NAME_CATEGORY, domain, category, COCL_NVTX_##form, name);               \
  }                                                                                             \
  static __inline__ void nvtxNameCategory##form(uint32_t category, const Char *name) {          \
    nvtxDomainNameCategory##form(NULL, category, name);                                         \
  }                                                                                             \
  static __inline__ void nvtxNameOsThread##form(uint32_t thread, const Char *name) {            \
    cocl_nvtx(COCL_NVTX_NAME_THREAD, NULL, thread, COCL_NVTX_##form, name);                     \
  }

COCL_NVTX_NAMES(A, char)
COCL_NVTX_NAMES(W, wchar_t)

#define nvtxMark nvtxMarkA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxRangePush nvtxRangePushA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxNameOsThread nvtxNameOsThreadA

#endif
