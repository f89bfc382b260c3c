// libstdc++'s assertions call a host function from constexpr functions such as std::array's
// operator[], from version 14 on even when they are off. Device code gets overloads of it.
#pragma once

#include_next <bits/c++config.h>

#ifdef __CUDA__
namespace std {

__attribute__((device)) inline void __glibcxx_assert_fail() {}

__attribute__((device, noreturn)) inline void __glibcxx_assert_fail(const char *, int, const char *,
                                                                    const char *) noexcept {
    __builtin_trap();
}

}  // namespace std
#endif
