# embed_file(TARGET NAME FILE) defines `std::string_view ks::embedded::NAME()` as FILE's bytes.
function(embed_file target name file)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.cpp")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include <string_view>
asm(R"(.pushsection .rodata
@name@_begin: .incbin "@file@"
@name@_end:
.popsection)");
extern "C" const char @name@_begin[], @name@_end[];
namespace ks::embedded {
std::string_view @name@() { return {@name@_begin, @name@_end}; }
}
]])
  set_source_files_properties("${source}" PROPERTIES OBJECT_DEPENDS "${file}")
  target_sources(${target} PRIVATE "${source}")
endfunction()
