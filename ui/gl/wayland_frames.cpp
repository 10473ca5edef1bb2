#include "ui/gl/wayland_frames.hpp"

#define GLFW_EXPOSE_NATIVE_WAYLAND
#include <GLFW/glfw3.h>
#include <GLFW/glfw3native.h>
#include <dlfcn.h>

namespace ks {
namespace {

// From the library that GLFW has loaded, so that the program starts on machines that lack it.
template <class Symbol>
Symbol* wayland_symbol(const char* name) {
  static void* const library = dlopen("libwayland-client.so.0", RTLD_LAZY);
  return reinterpret_cast<Symbol*>(dlsym(library, name));
}

}  // namespace

#define KS_WAYLAND(name) wayland_symbol<decltype(name)>(#name)

void WaylandFrames::ask(GLFWwindow* window) {
  if (glfwGetPlatform() != GLFW_PLATFORM_WAYLAND) return;
  static wl_callback_listener listener{[](void* frames, wl_callback* answered, uint32_t) {
    static_cast<WaylandFrames*>(frames)->unanswered_since_.reset();
    KS_WAYLAND(wl_proxy_destroy)(reinterpret_cast<wl_proxy*>(answered));
  }};
  // NOLINTNEXTLINE(misc-const-correctness): a listener is added to it
  wl_proxy* callback = KS_WAYLAND(wl_proxy_marshal_constructor)(
      reinterpret_cast<wl_proxy*>(glfwGetWaylandWindow(window)), WL_SURFACE_FRAME,
      KS_WAYLAND(wl_callback_interface), nullptr);
  KS_WAYLAND(wl_proxy_add_listener)(callback, reinterpret_cast<void (**)()>(&listener), this);
  if (!unanswered_since_) unanswered_since_ = Clock::now();
}

#undef KS_WAYLAND

}  // namespace ks
