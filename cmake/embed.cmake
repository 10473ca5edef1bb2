# embed_file(TARGET NAME FILE) defines `std::string_view ks::embedded::NAME()` as FILE's bytes.
# A target's files share one source.
function(embed_file target name file)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/embedded/${target}.cpp")
  get_target_property(definitions ${target} EMBEDDED_DEFINITIONS)
  if(NOT definitions)
    file(GENERATE OUTPUT "${source}"
      CONTENT "#include <string_view>\n$<TARGET_PROPERTY:${target},EMBEDDED_DEFINITIONS>")
    set_source_files_properties("${source}" PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
    target_sources(${target} PRIVATE "${source}")
  endif()
  string(CONFIGURE [[
asm(R"(.pushsection .rodata
@name@_begin: .incbin "@file@"
@name@_end:
.popsection)");
extern "C" const char @name@_begin[], @name@_end[];
namespace ks::embedded {
std::string_view @name@() { return {@name@_begin, @name@_end}; }
}
]] definition @ONLY)
  set_property(TARGET ${target} APPEND_STRING PROPERTY EMBEDDED_DEFINITIONS "${definition}")
  set_property(SOURCE "${source}" APPEND PROPERTY OBJECT_DEPENDS "${file}")
endfunction()
