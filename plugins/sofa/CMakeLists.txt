# The SOFA plugin, its sample scene, its tests, and the comparison with SOFA's tetrahedra.
cmake_minimum_required(VERSION 3.22)
project(SofaHssbem LANGUAGES CXX)

find_package(Sofa.Config REQUIRED)
# SOFA renames components and changes their interfaces in each release.
set(HSSBEM_SOFA_RELEASE 25.12 CACHE STRING "The release of SOFA to accept. The plugin is tested only with the default.")
string(REGEX MATCH "^[0-9]+\\.[0-9]+" found_release "${Sofa.Config_VERSION}")
if(NOT found_release VERSION_EQUAL HSSBEM_SOFA_RELEASE)
    message(FATAL_ERROR "The plugin is for SOFA ${HSSBEM_SOFA_RELEASE}, but this is SOFA ${Sofa.Config_VERSION}. "
                        "To try it anyway, set -DHSSBEM_SOFA_RELEASE=${found_release}.")
endif()
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(Sofa.Simulation.Core REQUIRED)
find_package(Sofa.Simulation.Graph REQUIRED)
find_package(Sofa.SimpleApi REQUIRED)
find_package(PkgConfig REQUIRED)

# The library's own build sets these two, to use the library before it is installed.
pkg_check_modules(BEMDEF QUIET bemdef)
find_path(HSSBEM_INCLUDE_DIR hssbem.h HINTS ${BEMDEF_INCLUDE_DIRS} REQUIRED)
find_library(HSSBEM_LIBRARY hssbem HINTS ${BEMDEF_LIBRARY_DIRS} REQUIRED)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
add_compile_options(-Wall -Wextra)
include_directories(. ${HSSBEM_INCLUDE_DIR})
link_libraries(${HSSBEM_LIBRARY})
# conda-forge's SOFA needs the C++ library that lies beside it, which can be newer than the compiler's.
link_directories(${SOFA_ROOT}/lib)

add_library(organ STATIC plugin/organ.cpp)
target_link_libraries(organ PUBLIC Eigen3::Eigen)

add_library(SofaHssbem SHARED plugin/components.cpp)
target_compile_definitions(SofaHssbem PRIVATE SOFA_TARGET=SofaHssbem)
target_link_libraries(SofaHssbem PRIVATE organ Sofa.Simulation.Core)
install(TARGETS SofaHssbem)

add_library(harness STATIC programs/load_case.cpp programs/rivals.cpp programs/scene.cpp)
target_compile_definitions(harness PRIVATE PLUGIN_FOLDER="$<TARGET_FILE_DIR:SofaHssbem>" SOFA_FOLDER="${SOFA_ROOT}/lib")
target_link_libraries(harness PRIVATE Sofa.SimpleApi Sofa.Simulation.Graph)
link_libraries(harness)

add_executable(compare programs/compare.cpp programs/tetrahedra.cpp)
add_executable(save_sample programs/save_sample.cpp)
add_executable(test_plugin programs/test_plugin.cpp)
target_link_libraries(test_plugin PRIVATE organ)

configure_file(ball.scn ball.scn COPYONLY)
add_custom_command(TARGET save_sample POST_BUILD COMMAND save_sample)

enable_testing()
add_test(NAME plugin COMMAND test_plugin)
