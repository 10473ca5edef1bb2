#pragma once

#include <iostream>

#include "app/session/worker.hpp"
#include "ui/model/edits.hpp"
#include "ui/model/scene.hpp"

namespace ks {

// Shows the newest message in the window, and writes every message to standard error.
class Messenger {
 public:
  explicit Messenger(std::optional<Notice>& notice) : notice_(notice) {}

  void say(const std::string& text) { post({text}, false); }
  void warn(const std::string& text) { post({text}, true); }
  // The lines as one message, if there are any.
  void post(const std::vector<std::string>& lines, bool is_error) {
    if (lines.empty()) return;
    std::string text;
    for (const std::string& line : lines) text += (text.empty() ? "" : "\n") + line;
    std::cerr << "kernelscope: " << text << '\n';
    notice_ = Notice{text, is_error};
  }
  [[nodiscard]] Worker::OnFailure on_failure() { return std::bind_front(&Messenger::warn, this); }
  void dismiss() { notice_.reset(); }
  void apply(const edit::Say& it) { say(it.text); }
  void apply(edit::DismissNotice) { dismiss(); }

 private:
  std::optional<Notice>& notice_;
};

}  // namespace ks
