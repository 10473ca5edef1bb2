// The real window, under an X server of its own, with a real keyboard's events.
#include <csignal>
#include <fstream>
#include <iterator>
#include <sstream>
#include <thread>

#include "tests/support/fixtures.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/process.hpp"

namespace ks::test {
namespace {

using testing::HasSubstr;

class RealWindow : public testing::Test {
 protected:
  void SetUp() override {
    // A server that is already there, one that a GPU draws on say, can be named instead.
    if (const char* given = std::getenv("KERNELSCOPE_TEST_DISPLAY")) {
      display_ = given;
    } else {
      server_.emplace(Arguments{"Xvfb", "-displayfd", "1", "-screen", "0", "1400x800x24",
                                "-nolisten", "tcp", "-noreset"},
                      folder.path());
      ASSERT_TRUE(eventually([&] { return server_->out().ends_with('\n'); })) << server_->err();
      display_ = ':' + server_->out().substr(0, server_->out().size() - 1);
    }
    start({kernelscope_path(), "sample:band:500", "--size", "1100x620"});
  }

  void start(const Arguments& command) {
    window.clear();
    program.emplace(command, folder.path(), environment());
    ASSERT_TRUE(eventually([&] {
      std::istringstream(xdotool({"search", "--onlyvisible", "--class", "kernelscope"})) >> window;
      return !window.empty() && title().find("band") != std::string::npos;
    })) << program->err();
    xdotool({"windowfocus", "--sync", window, "mousemove", "--window", window, "500", "10"});
  }

  [[nodiscard]] Arguments environment() const {
    return {"-u", "WAYLAND_DISPLAY", "DISPLAY=" + display_, "XDG_CONFIG_HOME=" + folder / ".config",
            "XDG_STATE_HOME=" + folder / ".state"};
  }
  std::string xdotool(Arguments arguments) {
    arguments.insert(arguments.begin(), "xdotool");
    return Process(arguments, folder.path(), environment()).wait().out;
  }
  std::string title() { return xdotool({"getwindowname", window}); }
  bool title_comes_to_hold(const std::string& text) {
    return eventually([&] { return title().find(text) != std::string::npos; });
  }
  // Presses the key until the program says that it saved the file.
  SharedImage saved_by(const std::string& key, const std::string& name) {
    const auto count = [&](const std::string& text) {
      const std::string said = program->err();
      std::size_t found = 0;
      for (std::size_t at = said.find(text); at != std::string::npos; at = said.find(text, at + 1))
        ++found;
      return found;
    };
    eventually([&] {
      const std::size_t answers = count("kernelscope: ");
      xdotool({"key", key});
      eventually([&] { return count("kernelscope: ") > answers; });
      return count(folder / name) > 0;
    });
    return sample(folder / name)->stored;
  }

  // Of the program's CPU time.
  long ticks_in(std::chrono::milliseconds span) {
    const auto ticks = [&] {
      std::ifstream status("/proc/" + std::to_string(program->id()) + "/stat");
      const std::vector<std::string> fields{std::istream_iterator<std::string>(status), {}};
      return std::stol(fields.at(13)) + std::stol(fields.at(14));
    };
    const long before = ticks();
    std::this_thread::sleep_for(span);
    return ticks() - before;
  }
  long ticks_in_half_a_second() { return ticks_in(std::chrono::milliseconds(500)); }

  Scratch folder;
  std::string window;

 private:
  std::string display_;
  std::optional<Process> server_;

 protected:
  std::optional<Process> program;  // after the server, so that it ends first
};

TEST_F(RealWindow, KeysSavePicturesWithoutOverwriting) {
  folder.write("kernelscope-output-1.png", "mine");
  const SharedImage output = saved_by("e", "kernelscope-output-2.png");
  EXPECT_EQ(output->layout(), (Layout{SampleType::u8, 512, 1024, 3}));
  EXPECT_EQ(overlay_rows(*output, 100, 0, 1024), std::vector{500});
  EXPECT_EQ(colour_at(*output, 100, 501), grey(255));
  EXPECT_EQ(folder.read("kernelscope-output-1.png"), "mine");

  const SharedImage screenshot = saved_by("s", "kernelscope-window-1.png");
  EXPECT_EQ(screenshot->layout(), (Layout{SampleType::u8, 1100, 620, 3}));
  EXPECT_THAT(overlay_rows(*screenshot, 700, 60, 400), testing::SizeIs(2));
  xdotool({"key", "ctrl+q"});
  const Finished finished = program->wait();
  EXPECT_EQ(finished.status, 0) << finished.err;
}

TEST_F(RealWindow, TheBrowserOpensAFileAndABadOneChangesNothing) {
  ASSERT_EQ(kernelscope({"apply", "sobel", "sample:chart:64x48", "-o", "edges.png"}, folder).status,
            0);
  const auto open = [&](const std::string& name) {
    xdotool({"key", "ctrl+o", "type", name});
    xdotool({"key", "Return"});
  };
  open("edges.png");
  EXPECT_TRUE(title_comes_to_hold("edges.png"));
  open("gone.png");
  EXPECT_TRUE(eventually(
      [&] { return program->err().find("gone.png: No such file") != std::string::npos; }));
  xdotool({"key", machine().card ? "n" : "p"});  // from the last variant, or from the second
  EXPECT_TRUE(title_comes_to_hold("cpu-reference"));
  EXPECT_THAT(title(), HasSubstr("edges.png"));
}

TEST_F(RealWindow, ItsSizeOutlivesASignalToClose) {
  xdotool({"windowsize", "--sync", window, "900", "500"});
  EXPECT_TRUE(eventually([&] {
    return folder.read(".config/kernelscope/settings.json").find("900x500") != std::string::npos;
  }));
  xdotool({"key", "F4"});
  EXPECT_EQ(saved_by("s", "kernelscope-window-1.png")->width(), 900);
  kill(program->id(), SIGTERM);
  EXPECT_EQ(program->wait().status, 128 + SIGTERM);
  EXPECT_THAT(folder.read(".config/kernelscope/settings.json"), HasSubstr(R"("race": false)"));
  start({kernelscope_path(), "sample:band:500"});
  EXPECT_EQ(saved_by("s", "kernelscope-window-2.png")->layout(),
            (Layout{SampleType::u8, 900, 500, 3}));
}

TEST_F(RealWindow, PausedAndUntouchedItDoesNoWorkButStillFollowsItsInput) {
  program.reset();
  folder.write("scan/band1.pgm", "P2 2 1 9 1 2");
  start({kernelscope_path(), "scan"});
  xdotool({"key", "space"});
  EXPECT_TRUE(eventually([&] { return ticks_in(std::chrono::seconds(1)) <= 1; }));
  folder.write("scan/band2.pgm", "P2 2 1 9 1 2");
  EXPECT_TRUE(title_comes_to_hold("slice 0"));
}

TEST_F(RealWindow, AHiddenWindowDoesNoWork) {
  EXPECT_TRUE(eventually([&] { return ticks_in_half_a_second() > 0; }));
  xdotool({"windowunmap", "--sync", window});
  EXPECT_TRUE(eventually([&] { return ticks_in_half_a_second() == 0; }));
  xdotool({"windowmap", "--sync", window});
  EXPECT_TRUE(eventually([&] { return ticks_in_half_a_second() > 1; }));
}

}  // namespace
}  // namespace ks::test
