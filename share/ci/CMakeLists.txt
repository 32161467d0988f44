# The CTest recipe at work on the ring example:
#
#   cmake -S share/ci -B build/gate -DRANKWISE_EXECUTABLE=$PWD/build/bin/rankwise \
#       -DMPIEXEC_PREFLAGS=--oversubscribe
#   cmake --build build/gate && ctest --test-dir build/gate --output-on-failure
cmake_minimum_required(VERSION 3.17)
project(ring C)
enable_testing()
include(RankwiseGate.cmake)

add_executable(ring ../examples/ring.c)
target_compile_options(ring PRIVATE -g)
target_link_libraries(ring MPI::MPI_C)

rankwise_add_gate(NAME ring-communication BASELINE ring.json RANKS 8 COMMAND ring 0 20 65536)
