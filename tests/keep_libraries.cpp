// Linked into sanitized programs. Once an OpenGL driver is unloaded, LeakSanitizer takes its
// memory for a leak, and blames whichever library lies next to the gap.
extern "C" int dlclose(void* /*library*/) {
  return 0;
}
