find_package(CLI11 REQUIRED)
find_package(TBB REQUIRED)

add_executable(speed_table speed_table.cpp simulator_rows.cpp stack_rows.cpp targets.cpp)
target_link_libraries(speed_table PRIVATE kernelscope_app CLI11::CLI11 TBB::tbb)
