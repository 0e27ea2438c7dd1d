cmake_minimum_required(VERSION 3.18)
project(keyfst LANGUAGES CXX)

option(KEYFST_PYTHON "Build the Python extension" ON)
option(KEYFST_EXAMPLE "Build examples/embed.cc" OFF)
option(KEYFST_STRICT "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# The inner loops call small functions across files. Clang cannot link target_clones so.
include(CheckIPOSupported)
if(KEYFST_PYTHON AND CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION)
endif()

# The search: a library with no Python in it.
file(GLOB search_sources CONFIGURE_DEPENDS keyfst/native/*/*.cc)
list(FILTER search_sources EXCLUDE REGEX "native/python/")
add_library(keyfst_search STATIC ${search_sources})
target_compile_features(keyfst_search PUBLIC cxx_std_17)
target_include_directories(keyfst_search PUBLIC keyfst)
set_target_properties(keyfst_search PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
if(NOT MSVC)
  # Without fused multiply-adds, every instruction set rounds alike. `&` between
  # conditions is meant: it saves a branch.
  target_compile_options(keyfst_search PUBLIC -ffp-contract=off -fno-math-errno -fno-trapping-math -Wall -Wextra
                         $<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-bitwise-instead-of-logical>
                         $<$<BOOL:${KEYFST_STRICT}>:-Werror>)
endif()

if(KEYFST_EXAMPLE)
  add_executable(embed examples/embed.cc)
  target_link_libraries(embed PRIVATE keyfst_search)
endif()

if(KEYFST_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(nanobind CONFIG REQUIRED)
  file(GLOB binding_sources CONFIGURE_DEPENDS keyfst/native/python/*.cc)
  nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS ${binding_sources})
  target_link_libraries(_native PRIVATE keyfst_search)
  install(TARGETS _native LIBRARY DESTINATION .)
endif()
