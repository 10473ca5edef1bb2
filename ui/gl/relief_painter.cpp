#include "ui/gl/relief_painter.hpp"

#include "ui/style/embedded.hpp"
#include "ui/style/theme.hpp"

namespace ks {

ReliefPainter::ReliefPainter() : program_(embedded::relief_vert(), embedded::relief_frag()) {}

const RenderTarget& ReliefPainter::paint(const SharedImage& relief, const ReliefPose& pose) {
  if (target_ && painted_.lock() == relief && pose_ == pose) return *target_;
  const RenderTarget& target =
      target_ && target_->size() == pose.size ? *target_ : target_.emplace(pose.size, true);
  painted_ = relief;
  pose_ = pose;
  const GlTexture grid(relief->layout());
  grid.upload(relief->view());

  target.bind();
  glClearColor(0, 0, 0, 0);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  program_.use();
  glUniform3fv(program_.uniform("to_world"), 1, pose.to_world.data());
  glUniform3fv(program_.uniform("centre"), 1, pose.centre.data());
  glUniformMatrix3fv(program_.uniform("turn"), 1, GL_TRUE, pose.turn.data());
  glUniform2f(program_.uniform("zoom"),
              2 * pose.pixels_per_unit / static_cast<float>(pose.size.width),
              2 * pose.pixels_per_unit / static_cast<float>(pose.size.height));
  glUniform1f(program_.uniform("marked"), pose.marked);
  glUniform1f(program_.uniform("mark_width"), pose.mark_width);
  const ImVec4 ink = ImColor(colour::bad);
  glUniform4f(program_.uniform("mark_ink"), ink.x, ink.y, ink.z, 1);
  glEnable(GL_DEPTH_TEST);
  glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (relief->width() - 1) * (relief->height() - 1));
  glDisable(GL_DEPTH_TEST);
  return target;
}

}  // namespace ks
