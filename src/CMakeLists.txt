add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wundef -Wvla
                    -Wstrict-prototypes -Wmissing-prototypes -Wcast-align -Wwrite-strings
                    -Wno-missing-field-initializers $<$<BOOL:${FENDEX_WERROR}>:-Werror>)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

file(GLOB_RECURSE LIBRARY_SOURCES CONFIGURE_DEPENDS *.c)
list(FILTER LIBRARY_SOURCES EXCLUDE REGEX "/(kernel|cli|sqlite)/[^/]*$")
list(APPEND LIBRARY_SOURCES kernel/kernel.c kernel/keyer.c kernel/packed_game.c kernel/scalar.c)
# Only a kernel's own file is compiled for its instruction set, so the program runs on any CPU.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND LIBRARY_SOURCES kernel/x86.c kernel/avx2.c kernel/avx2_pext.c kernel/avx512.c
       kernel/avx512_vbmi2.c)
  # GCC would clear each record and board with `rep stos`, which is slow to start.
  add_compile_options($<$<C_COMPILER_ID:GNU>:-mstringop-strategy=libcall>)
  set_source_files_properties(kernel/avx2.c PROPERTIES COMPILE_OPTIONS "-mavx2;-mbmi;-mpopcnt")
  set_source_files_properties(kernel/avx2_pext.c PROPERTIES COMPILE_OPTIONS "-mavx2;-mbmi;-mbmi2;-mpopcnt")
  set_source_files_properties(kernel/avx512.c PROPERTIES COMPILE_OPTIONS "-mavx512bw;-mbmi;-mbmi2;-mpopcnt")
  set_source_files_properties(kernel/avx512_vbmi2.c PROPERTIES COMPILE_OPTIONS
                              "-mavx512bw;-mavx512vbmi2;-mbmi;-mbmi2;-mpopcnt")
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  list(APPEND LIBRARY_SOURCES kernel/neon.c)
endif()

file(GLOB ASSETS CONFIGURE_DEPENDS */assets/*)
foreach(asset ${ASSETS})
  get_filename_component(name ${asset} NAME)
  add_custom_command(OUTPUT ${name}.c DEPENDS ${asset} ${PROJECT_SOURCE_DIR}/scripts/embed.cmake
                     COMMAND ${CMAKE_COMMAND} -DFILE=${asset} -DOUT=${name}.c
                             -P ${PROJECT_SOURCE_DIR}/scripts/embed.cmake)
  list(APPEND LIBRARY_SOURCES ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
endforeach()

set(DEPENDENCIES SQLite::SQLite3 ${ISAL_LIBRARY} ${DEFLATE_LIBRARY} ${ZSTD_LIBRARY}
                 OpenMP::OpenMP_C ${CMAKE_DL_LIBS})
add_library(fendex_objects OBJECT ${LIBRARY_SOURCES})
target_link_libraries(fendex_objects PRIVATE ${DEPENDENCIES})

add_library(fendex_shared SHARED $<TARGET_OBJECTS:fendex_objects>)
add_library(fendex_static STATIC $<TARGET_OBJECTS:fendex_objects>)
set_target_properties(fendex_shared PROPERTIES EXPORT_NAME fendex VERSION ${PROJECT_VERSION} SOVERSION 1)
set_target_properties(fendex_static PROPERTIES EXPORT_NAME static)
foreach(library fendex_shared fendex_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME fendex)
  target_link_libraries(${library} PRIVATE ${DEPENDENCIES})
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
add_library(fendex::fendex ALIAS fendex_shared)
add_library(fendex::static ALIAS fendex_static)

file(GLOB CLI_SOURCES CONFIGURE_DEPENDS cli/*.c)
add_library(fendex_cli OBJECT ${CLI_SOURCES})
add_executable(fendex $<TARGET_OBJECTS:fendex_cli>)
target_link_libraries(fendex PRIVATE fendex_static)

# It takes only the key code from the archive, and SQLite from the program that loads it.
add_library(fendex_sqlite MODULE sqlite/extension.c)
set_target_properties(fendex_sqlite PROPERTIES PREFIX "")
target_link_libraries(fendex_sqlite PRIVATE fendex_static)
target_link_options(fendex_sqlite PRIVATE LINKER:--as-needed LINKER:--exclude-libs,ALL)
