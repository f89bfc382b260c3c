// Copies that a group shares out among its threads. Each thread does its part at once, so waiting
// for a copy is synchronising the group.
#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {
namespace details {

template <size_t Alignment, class Group>
__device__ void copy(const Group &group, void *to, const void *from, size_t bytes) {
    typedef typename __cocl_word<Alignment>::type Word;
    size_t words = bytes / sizeof(Word);
    for (size_t i = group.thread_rank(); i < words; i += group.size())
        static_cast<Word *>(to)[i] = static_cast<const Word *>(from)[i];
    for (size_t i = words * sizeof(Word) + group.thread_rank(); i < bytes; i += group.size())
        static_cast<char *>(to)[i] = static_cast<const char *>(from)[i];
}

}  // namespace details

template <class Group, class T>
__device__ void memcpy_async(const Group &group, T *to, const T *from, size_t bytes) {
    typedef typename std::conditional<std::is_void<T>::value, char, T>::type Element;
    details::copy<alignof(Element)>(group, to, from, bytes);
}

// Copies as many elements as both sides have.
template <class Group, class T>
__device__ void memcpy_async(const Group &group, T *to, size_t room, const T *from, size_t count) {
    memcpy_async(group, to, from, (room < count ? room : count) * sizeof(T));
}

template <class Group> __device__ void wait(const Group &group) { group.sync(); }
template <unsigned Pending, class Group> __device__ void wait_prior(const Group &group) {
    group.sync();
}

}  // namespace cooperative_groups
