# Builds the extension with the Makefile's recipe, into DIR/extension/quiver/:
#   cmake -B DIR [-DDUCKDB_VERSION=v2.0.0] && cmake --build DIR
cmake_minimum_required(VERSION 3.16)
project(quiver LANGUAGES C)

set(DUCKDB_VERSION "" CACHE STRING "The DuckDB version to build for, if not the Makefile's default")
find_program(GO_PROGRAM go)
find_program(GNU_MAKE_PROGRAM NAMES gmake make)
if(NOT GO_PROGRAM OR NOT GNU_MAKE_PROGRAM)
  message(FATAL_ERROR "quiver needs Go and make")
endif()

set(recipe release "OUTPUT=${CMAKE_BINARY_DIR}" "CC=${CMAKE_C_COMPILER}")
if(DUCKDB_VERSION)
  list(APPEND recipe "DUCKDB_VERSION=${DUCKDB_VERSION}")
endif()

add_custom_target(quiver ALL
  COMMAND "${GNU_MAKE_PROGRAM}" ${recipe}
  WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}"
  BYPRODUCTS "${CMAKE_BINARY_DIR}/extension/quiver/quiver.duckdb_extension"
  VERBATIM)
