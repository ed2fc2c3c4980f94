# Checks a backend's calling conventions from an LLVM build. In the backend's CMakeLists.txt:
#
#   include(Cclint.cmake)
#   add_cclint_check(Toy Toy.td)
#
# This adds the targets cclint-Toy and, for all backends, check-cclint. Arguments after the root
# file go to `cclint check`. Without cclint, the build is as it was.

find_program(CCLINT_EXECUTABLE cclint)

function(add_cclint_check backend root)
  if(NOT CCLINT_EXECUTABLE)
    message(STATUS "cclint not found; ${backend}'s calling conventions will not be checked")
    return()
  endif()

  # The folders that LLVM's tablegen() searches.
  get_directory_property(folders INCLUDE_DIRECTORIES)
  set(folders ${CMAKE_CURRENT_SOURCE_DIR} ${folders} ${LLVM_MAIN_INCLUDE_DIR} ${LLVM_INCLUDE_DIRS})
  list(TRANSFORM folders PREPEND "--include=")

  add_custom_target(cclint-${backend}
    COMMAND ${CCLINT_EXECUTABLE} check ${root} ${folders} ${ARGN}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Checking the calling conventions of ${backend}"
    VERBATIM)

  if(NOT TARGET check-cclint)
    add_custom_target(check-cclint)
  endif()
  add_dependencies(check-cclint cclint-${backend})
endfunction()
