if(TARGET skerry_cuf AND TARGET skerry_flang)
  skerry_cuf_program(cuf_convolve_example convolve.cuf)
endif()
