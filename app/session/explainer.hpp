#pragma once

#include "app/session/computed.hpp"
#include "ui/model/scene.hpp"

namespace ks {

// Explains the chosen variant on the simulator, as far as the interface is looking.
class Explainer {
 public:
  Explainer(Explained& explained, const Scene& scene);

  // Takes in finished work, and drops what is not of the chosen variant and input.
  void follow();
  void advance(const Curiosity& curiosity);
  // Only as far as a first, sampled explanation, so that the cores are soon free for measuring.
  void advance_roughly(const Curiosity& curiosity);
  // Stops all work until the next `advance`.
  void pause();
  [[nodiscard]] bool is_busy() const;

 private:
  struct Subject {
    Request request;
    bool has_maps = false;
    bool operator==(const Subject&) const = default;
  };
  struct MapKey {
    SharedExplanation explanation;
    cost::Map map;
    bool operator==(const MapKey&) const = default;
  };
  struct StoryKey {
    Request request;
    cost::Point pixel;
    bool operator==(const StoryKey&) const = default;
  };
  // Code changes with the block and the parameters only if a user's file makes it.
  struct CodeKey {
    SharedExplanation explanation;
    bool operator==(const CodeKey& other) const;
  };

  [[nodiscard]] std::optional<Subject> subject_for(const Variant* variant, bool has_maps) const;
  [[nodiscard]] std::optional<StoryKey> story_key() const;
  void start_explanation(Computed<Subject, SharedExplanation>& which, double seconds);
  void start_details();

  Explained& explained_;
  const Scene& scene_;
  cost::CardFigures card_;
  Curiosity curiosity_;
  Computed<Subject, SharedExplanation> chosen_;
  Computed<Subject, SharedExplanation> baseline_;
  Computed<MapKey, MapPicture> map_;
  Computed<StoryKey, std::shared_ptr<const cost::Story>> story_;
  Computed<CodeKey, std::shared_ptr<const Disassembly>> disassembly_;
  Computed<const Example*, std::vector<std::string>> answers_;
};

}  // namespace ks
