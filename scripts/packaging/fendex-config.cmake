# fendex::fendex is the shared library. The component "static" adds what fendex::static links to.
if("static" IN_LIST fendex_FIND_COMPONENTS)
  include(CMakeFindDependencyMacro)
  find_dependency(OpenMP COMPONENTS C)
  find_dependency(SQLite3)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/fendex-targets.cmake)
