find_library(CMOCKA_LIBRARY cmocka)
find_package(Python3 COMPONENTS Interpreter)
if(NOT CMOCKA_LIBRARY OR NOT Python3_FOUND)
  message(STATUS "The tests need cmocka and Python 3, and are left out")
  return()
endif()

file(GLOB PROPERTY_SOURCES CONFIGURE_DEPENDS properties/*.c)
add_library(properties STATIC ${PROPERTY_SOURCES})
target_include_directories(properties PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(properties PUBLIC fendex_static)

file(GLOB UNIT_TESTS CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${UNIT_TESTS})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE properties ${CMOCKA_LIBRARY} SQLite::SQLite3)
  target_compile_definitions(${name} PRIVATE FINDS="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/finds"
                                             FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
  add_test(NAME unit/${name} COMMAND ${name})
endforeach()

# It tests the kernels that the CPU has, so it counts as skipped only after those have passed.
set_tests_properties(unit/test_kernels PROPERTIES SKIP_RETURN_CODE 77)

add_executable(perft perft.c)
target_link_libraries(perft PRIVATE properties)

# The program, with a way to make its Nth allocation or write fail.
add_executable(fendex_faulty faults.c $<TARGET_OBJECTS:fendex_cli>)
target_link_libraries(fendex_faulty PRIVATE fendex_static)
foreach(call calloc realloc mmap64 write pwrite64 fsync open64 linkat link rename renameat2
             pthread_create sqlite3_sleep)
  target_link_options(fendex_faulty PRIVATE LINKER:--wrap=${call})
endforeach()

file(GLOB CLI_TESTS CONFIGURE_DEPENDS cli/test_*.py)
foreach(source ${CLI_TESTS})
  get_filename_component(name ${source} NAME_WE)
  add_test(NAME cli/${name} COMMAND Python3::Interpreter -B -m unittest ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
  # unittest exits 0 after a skip, so a file with one is told by its last line.
  set_tests_properties(cli/${name} PROPERTIES SKIP_REGULAR_EXPRESSION "\nOK \\(skipped=" ENVIRONMENT
                       "FENDEX_BUILD=${PROJECT_BINARY_DIR};FENDEX_SANITIZE=${FENDEX_SANITIZE}")
endforeach()

# Compiled in every build, so that the warnings and linters see it.
add_library(fuzz_entry OBJECT fuzz/fuzz.c)
target_compile_definitions(fuzz_entry PRIVATE PROPERTY=check_fen)
target_link_libraries(fuzz_entry PRIVATE properties)

if(FENDEX_FUZZ)
  foreach(property fen kernels csv json pgn san writers pages text plain binpack sfbin marlin viri bullet where)
    add_executable(fuzz_${property} fuzz/fuzz.c)
    target_compile_definitions(fuzz_${property} PRIVATE PROPERTY=check_${property})
    target_link_libraries(fuzz_${property} PRIVATE properties)
    target_link_options(fuzz_${property} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
