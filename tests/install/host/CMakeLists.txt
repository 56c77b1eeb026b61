# A host's project, which finds the library by pkg-config alone.
cmake_minimum_required(VERSION 3.16)
project(host CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(PkgConfig REQUIRED)
pkg_check_modules(BEMDEF REQUIRED IMPORTED_TARGET bemdef)

add_executable(shared_host host.cpp)
target_link_libraries(shared_host PkgConfig::BEMDEF)

add_executable(static_host host.cpp)
target_compile_options(static_host PRIVATE ${BEMDEF_STATIC_CFLAGS})
target_link_libraries(static_host -static ${BEMDEF_STATIC_LDFLAGS})
