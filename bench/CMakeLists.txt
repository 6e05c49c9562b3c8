foreach(tool generate kernel_speed)
  add_executable(${tool} ${tool}.c)
  target_link_libraries(${tool} PRIVATE fendex_static)
endforeach()

# The program, and a job on an Arrow table, with a measure of their serial sections.
add_executable(fendex_turns turns.c $<TARGET_OBJECTS:fendex_cli>)
add_executable(fendex_turns_table turns.c turns_table.c)
foreach(tool fendex_turns fendex_turns_table)
  target_link_libraries(${tool} PRIVATE fendex_static)
  foreach(call turnstile_enter turnstile_leave pthread_mutex_lock pthread_mutex_trylock pthread_mutex_unlock
               workers_run workers_for)
    target_link_options(${tool} PRIVATE LINKER:--wrap=${call})
  endforeach()
endforeach()
