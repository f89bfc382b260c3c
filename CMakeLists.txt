# Builds libcocl, the C side of the runtime. pip runs this through scikit-build-core; in a checkout,
# `cmake -B build && cmake --build build` is enough, with a Python that has cocl and libclang.
cmake_minimum_required(VERSION 3.18)
project(cocl LANGUAGES C)

set(Python_FIND_STRATEGY LOCATION)
set(Python_FIND_UNVERSIONED_NAMES FIRST)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
find_package(Threads REQUIRED)

set(headers ${PROJECT_SOURCE_DIR}/runtime/include)
set(shim ${PROJECT_SOURCE_DIR}/runtime/shim)
file(GLOB_RECURSE header_files CONFIGURE_DEPENDS ${headers}/*.h)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${shim}/*.c)

add_custom_command(
  OUTPUT entry_points.c abi.json
  COMMAND Python::Interpreter ${shim}/generate.py ${PROJECT_BINARY_DIR} ${headers}
          ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES}
  DEPENDS ${shim}/generate.py ${shim}/api.h ${shim}/shim.h ${header_files}
  VERBATIM)

add_library(cocl SHARED ${sources} entry_points.c)
target_include_directories(cocl PRIVATE ${headers} ${shim})
target_compile_definitions(cocl PRIVATE _GNU_SOURCE)
target_compile_options(cocl PRIVATE -O2 -Wall -Wextra)
target_link_libraries(cocl PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)
# Python and the drivers cannot be unloaded, so neither can the library that started them.
target_link_options(cocl PRIVATE LINKER:-z,nodelete LINKER:--no-undefined)
set_target_properties(cocl PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden SOVERSION 1)

# `cocl devices` runs this, to learn whether programs can start.
add_executable(cocl-runtime-probe cli/devices/runtime_probe.c)
target_include_directories(cocl-runtime-probe PRIVATE ${headers})
target_link_libraries(cocl-runtime-probe PRIVATE cocl)
set_target_properties(cocl-runtime-probe PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)

# A library that is used where it was built runs on the Python that built it.
file(WRITE ${PROJECT_BINARY_DIR}/python-path "${Python_EXECUTABLE}\n")

# Wheels hold no links, so the name that linkers look for is a linker script.
file(WRITE ${PROJECT_BINARY_DIR}/linker-script "INPUT(libcocl.so.1)\n")
set(destination cocl/runtime/lib)
install(TARGETS cocl LIBRARY DESTINATION ${destination} NAMELINK_SKIP)
install(TARGETS cocl-runtime-probe RUNTIME DESTINATION ${destination})
install(FILES ${PROJECT_BINARY_DIR}/linker-script DESTINATION ${destination} RENAME libcocl.so)
install(FILES ${PROJECT_BINARY_DIR}/abi.json DESTINATION ${destination})
