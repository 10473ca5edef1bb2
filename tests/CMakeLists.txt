find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(test_code OBJECT ${sources})
compile_folders_together(test_code ${sources})
target_link_libraries(test_code
  PUBLIC kernelscope_app GTest::gmock_main nlohmann_json::nlohmann_json TBB::tbb)
target_compile_definitions(test_code PRIVATE KERNELSCOPE_SOURCE="${PROJECT_SOURCE_DIR}"
  KERNELSCOPE_TOOLS="${KERNELSCOPE_PREFIX}/bin")
target_compile_options(test_code PRIVATE -O0 -fno-sanitize=undefined) # they build in a third of the time
target_precompile_headers(test_code PRIVATE "${PROJECT_SOURCE_DIR}/cmake/common_headers.hpp" <gmock/gmock.h>)

# The linker keeps the first copy of an inline function, which is to be the program's and not the tests'.
add_executable(kernelscope_tests $<TARGET_OBJECTS:kernelscope_gpu> $<TARGET_OBJECTS:kernelscope_model>
  $<TARGET_OBJECTS:kernelscope_ui> $<TARGET_OBJECTS:kernelscope_app>)
target_link_libraries(kernelscope_tests PRIVATE test_code)
use_private_libraries(kernelscope_tests)
add_dependencies(kernelscope_tests kernelscope)
gtest_discover_tests(kernelscope_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 1200)

add_library(keep_libraries OBJECT keep_libraries.cpp)
if(KERNELSCOPE_IS_SANITIZED)
  target_link_libraries(kernelscope PRIVATE keep_libraries)
  target_link_libraries(kernelscope_tests PRIVATE keep_libraries)

  add_executable(simulator_tests $<TARGET_OBJECTS:sanitized_simulator>
    "$<FILTER:$<TARGET_OBJECTS:test_code>,INCLUDE,unity_(sim|support)_>")
  target_link_libraries(simulator_tests
    PRIVATE keep_libraries kernelscope_app GTest::gmock_main)
  use_private_libraries(simulator_tests)
  # Those that are left out test gpu/cost on large images, and it is sanitized in kernelscope_tests.
  gtest_discover_tests(simulator_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
    TEST_FILTER "-Each/Advised.*:SlowExamples.*:SlowVariants.*"
    TEST_PREFIX Sanitized. PROPERTIES TIMEOUT 1800)
endif()

# Alone, since ThreadSanitizer reports false races inside oneTBB.
add_executable(worker_under_tsan EXCLUDE_FROM_ALL app/worker_test.cpp ../app/session/worker.cpp)
set_target_properties(worker_under_tsan PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(worker_under_tsan PRIVATE GTest::gmock_main)
target_compile_options(worker_under_tsan PRIVATE -fsanitize=thread -O1 -g1)
target_link_options(worker_under_tsan PRIVATE -fsanitize=thread)

# Stands in for an NVIDIA driver that is too old.
add_library(old_driver SHARED old_driver.cpp)
set_target_properties(old_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/old-driver")
target_compile_options(old_driver PRIVATE -fno-sanitize=all)
target_link_options(old_driver PRIVATE -fno-sanitize=all)
add_dependencies(kernelscope_tests old_driver)
