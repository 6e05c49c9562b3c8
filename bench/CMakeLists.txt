foreach(tool generate kernel_speed)
  add_executable(${tool} ${tool}.c)
  target_link_libraries(${tool} PRIVATE fendex_static)
endforeach()
