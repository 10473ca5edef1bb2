#pragma once

#include "ui/model/input_state.hpp"

namespace ks {

// Reads the preview. Without a layout it guesses one.
RawPrompt raw_prompt_for(const std::string& path, const std::optional<RawLayout>& layout);

}  // namespace ks
