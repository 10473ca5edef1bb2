#include "ui/gl/headless.hpp"

#include "ui/gl/objects.hpp"

// After glad, which has its own copy of their platform header.
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <algorithm>
#include <array>
#include <vector>

namespace ks {
namespace {

template <class Function>
Function extension(const char* name) {
  return reinterpret_cast<Function>(eglGetProcAddress(name));
}

// The GPU first.
std::vector<EGLDeviceEXT> egl_devices(const Card* card) {
  const auto list = extension<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT");
  const auto query = extension<PFNEGLQUERYDEVICEATTRIBEXTPROC>("eglQueryDeviceAttribEXT");
  std::vector<EGLDeviceEXT> devices(32);
  EGLint count = 0;
  if (list != nullptr) list(static_cast<EGLint>(devices.size()), devices.data(), &count);
  devices.resize(static_cast<std::size_t>(count));
  std::ranges::stable_partition(devices, [&](EGLDeviceEXT device) {
    EGLAttrib index = -1;
    return card != nullptr && query(device, EGL_CUDA_DEVICE_NV, &index) == EGL_TRUE &&
           index == card->index();
  });
  return devices;
}

}  // namespace

HeadlessContext::HeadlessContext(const Card* card) {
  const auto works = [&](EGLDeviceEXT device) {
    return try_display(eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr));
  };
  if (std::ranges::none_of(egl_devices(card), works)) {
    throw std::runtime_error(
        "EGL has no device that offers OpenGL 3.3; install Mesa (Debian and Ubuntu: "
        "libegl-mesa0 and libgl1-mesa-dri)");
  }
  load_opengl([](const char* name) { return reinterpret_cast<void*>(eglGetProcAddress(name)); });
}

bool HeadlessContext::try_display(void* display) {
  constexpr std::array<EGLint, 7> core_3_3{EGL_CONTEXT_MAJOR_VERSION,
                                           3,
                                           EGL_CONTEXT_MINOR_VERSION,
                                           3,
                                           EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                           EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                           EGL_NONE};
  if (eglInitialize(display, nullptr, nullptr) == EGL_FALSE ||
      eglBindAPI(EGL_OPENGL_API) == EGL_FALSE)
    return false;
  display_ = display;
  context_ = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, core_3_3.data());
  return context_ != nullptr &&
         eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_TRUE;
}

// The display stays initialised: it is shared by the whole process, CUDA included.
HeadlessContext::~HeadlessContext() {
  eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglDestroyContext(display_, context_);
}

}  // namespace ks
