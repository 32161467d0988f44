# Adds a CTest test that fails when an MPI program's communication gets worse. Copy this file and
# rankwise-gate into one directory of your project. It needs CMake 3.17.
#
#   rankwise_add_gate(NAME name BASELINE file RANKS n [RUNS n] [OPTIONS option...]
#                     COMMAND target-or-program [argument...])
#
# `RANKWISE_UPDATE=1 ctest -L rankwise` saves the baselines. Reports go to rankwise-reports in the
# build directory.
find_package(MPI REQUIRED)
find_program(RANKWISE_EXECUTABLE rankwise)
if(NOT RANKWISE_EXECUTABLE)
  message(FATAL_ERROR "rankwise was not found: put it on PATH, or set RANKWISE_EXECUTABLE")
endif()

function(rankwise_add_gate)
  cmake_parse_arguments(PARSE_ARGV 0 GATE "" "NAME;BASELINE;RANKS;RUNS" "OPTIONS;COMMAND")
  if(NOT GATE_NAME OR NOT GATE_BASELINE OR NOT GATE_RANKS OR NOT GATE_COMMAND
     OR GATE_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "rankwise_add_gate takes NAME, BASELINE, RANKS and COMMAND, "
                        "and may take RUNS and OPTIONS")
  endif()
  if(NOT GATE_RUNS)
    set(GATE_RUNS 1)
  endif()
  get_filename_component(baseline "${GATE_BASELINE}" ABSOLUTE)
  list(POP_FRONT GATE_COMMAND program)
  if(TARGET "${program}")
    set(program "$<TARGET_FILE:${program}>")
  endif()
  add_test(NAME "${GATE_NAME}"
    COMMAND bash "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/rankwise-gate" -n ${GATE_RUNS}
            -o "${CMAKE_BINARY_DIR}/rankwise-reports" "${baseline}" ${GATE_OPTIONS} --
            "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${GATE_RANKS} ${MPIEXEC_PREFLAGS}
            "${program}" ${MPIEXEC_POSTFLAGS} ${GATE_COMMAND})
  set_tests_properties("${GATE_NAME}" PROPERTIES
    ENVIRONMENT "RANKWISE=${RANKWISE_EXECUTABLE}" LABELS rankwise PROCESSORS ${GATE_RANKS})
  # Other tests beside it would disturb the times that repeated runs are judged by.
  if(GATE_RUNS GREATER 1)
    set_tests_properties("${GATE_NAME}" PROPERTIES RUN_SERIAL TRUE)
  endif()
endfunction()
