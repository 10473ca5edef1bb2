#include "gpu/measure/run.hpp"

#include <algorithm>
#include <cstring>
#include <format>
#include <ranges>

#include "gpu/core/stack.hpp"
#include "gpu/cpu/tiles.hpp"
#include "gpu/device/probes.hpp"
#include "gpu/measure/rechecks.hpp"
#include "gpu/measure/screening.hpp"
#include "gpu/measure/small_case.hpp"
#include "gpu/sim/simulator.hpp"
#include "gpu/user/user_kernel.hpp"

namespace ks {
namespace {

// The cores share out a stack's slices, each of which is a job of its own to the variant.
Launch slice_by_slice(const Request& request, const Job& whole) {
  return [request, whole](Progress& progress) {
    for_each_tile({1, whole.output.height}, {1, 1}, progress, [&](const Tile& slice) {
      Job job = whole;
      job.input.data += static_cast<std::size_t>(slice.top) * job.input.bytes();
      job.output.height = 1;
      job.output.data += static_cast<std::size_t>(slice.top) * job.output.pitch();
      job.settings = settings_of_slice(*request.task, slice.top);
      Progress within_slice(&progress);
      request.variant->prepare(job)(within_slice);
    });
  };
}

// The views are where the variant reads and writes: on `device` or, if that is null, on the host.
Launch prepared(const Request& request, const Device* device, const View& input, const View& second,
                const View& output, Staging& staging) {
  const Task& task = *request.task;
  Job job{input,         second, output,      task.kind, task.settings,
          request.block, device, task.buffer, &staging};
  const std::optional<Stack>& stack = task.input->stack;
  if (!stack) return request.variant->prepare(job);
  job.input = {stack->slice, input.data};
  return device != nullptr ? task.filter->prepare_stack({job, stack->thresholds})
                           : slice_by_slice(request, job);
}

double by_host_clock(const Launch& launch, Progress& progress) {
  const auto start = Clock::now();
  launch(progress);
  return microseconds_since(start);
}

double by_events(const Card& card, const Launch& launch, Progress& progress) {
  Event start;
  Event stop;
  launch_lead_in(card);
  start.record(card.stream());
  launch(progress);
  stop.record(card.stream());
  return stop.microseconds_after(start);
}

void require_no_objection(const Request& request) {
  if (const std::string reason = objection_to(request); !reason.empty()) throw Refusal(reason);
}

void require_finished(const Run& run) {
  if (run.inspection() && run.inspection()->is_stopped)
    throw Stopped(*run.request().variant, run.inspection()->findings);
}

}  // namespace

std::string findings_text(const std::vector<Finding>& findings) {
  std::string text;
  for (const Finding& finding : findings)
    text += (text.empty() ? "" : "\n") + finding_text(finding);
  return text;
}

Stopped::Stopped(const Variant& variant, std::vector<Finding> causes, std::string_view remark)
    : std::runtime_error(std::format("{} failed on the simulator{}{}\n{}", variant.name,
                                     remark.empty() ? ":" : ". ", remark, findings_text(causes))),
      findings(std::move(causes)) {}

const Card& require_card(const Machine& machine) {
  if (!machine.card) throw Refusal("CUDA variants cannot run: " + machine.why_no_card);
  machine.card->make_current();
  return *machine.card;
}

DeviceBuffers complete_buffers(const Device& device, const Task& task, DeviceBuffers buffers) {
  const std::size_t needed =
      (buffers.first ? buffers.first->view() : task.operand->view()).bytes() + task.output.bytes();
  if (const std::size_t total = device.properties().totalGlobalMem; needed > total) {
    throw Refusal(std::format("this needs {} of the card's memory, and {} has {}",
                              bytes_text(needed), device.name(), bytes_text(total)));
  }
  if (!buffers.first) buffers.first = on_device(device, *task.operand);
  if (!buffers.second && task.second_operand)
    buffers.second = on_device(device, *task.second_operand);
  if (!buffers.output) {
    // Zeroed, or a variant that skips outputs would show what an earlier one left in this memory.
    buffers.output = on_device(device, task.output);
    device.fill(buffers.output->view().data, 0, task.output.bytes());
  }
  return buffers;
}

Run::Run(const Machine& machine, Request request, DeviceBuffers buffers)
    : request_(std::move(request)) {
  require_no_objection(request_);
  if (request_.simulation) {
    const cudaDeviceProp& gpu = machine.card ? machine.card->properties() : usual_card();
    simulate(gpu, Checks::all);
    launch_ = [this, gpu, first = std::move(launch_)](Progress& progress) {
      first(progress);
      Inspection seen = *inspection_;
      recheck(gpu, request_, seen, progress);
      inspection_ = std::make_shared<const Inspection>(std::move(seen));
    };
  } else if (Isolation* elsewhere = request_.variant->isolation) {
    launch_ = timed_launch_ = [this, elsewhere](Progress& progress) {
      const Isolation::Output output = elsewhere->run(request_, progress);
      received_ = output.image;
      screening_ = output.screening;
      received_times_ = output.launch_times;
      return output.microseconds;
    };
  } else if (request_.variant->backend == Backend::cuda) {
    card_ = &require_card(machine);
    bind_on(*card_, std::move(buffers));
    launch_ = [this](Progress& progress) {
      staging_.refresh();
      kernels_(progress);
      staging_.deliver();
    };
    timed_launch_ = [this](Progress& progress) {
      staging_.refresh();
      const double microseconds = by_events(*card_, kernels_, progress);
      staging_.deliver();
      card_->wait();
      return microseconds;
    };
  } else {
    const Task& task = *request_.task;
    output_ = host_output_.emplace(task.output).view();
    launch_ =
        prepared(request_, nullptr, task.operand->view(),
                 task.second_operand ? task.second_operand->view() : View{}, output_, staging_);
    timed_launch_ = [this](Progress& progress) { return by_host_clock(launch_, progress); };
  }
}

Run::Run(const cudaDeviceProp& gpu, Request request, Checks checks) : request_(std::move(request)) {
  require_no_objection(request_);
  simulate(gpu, checks);
}

Run::Run(std::shared_ptr<const Device> device, Request request)
    : own_device_(std::move(device)), request_(std::move(request)) {
  require_no_objection(request_);
  if (request_.variant->backend == Backend::cpu)
    throw Refusal(
        std::format("{} runs on the CPU, not on {}", request_.variant->name, own_device_->name()));
  bind_on(*own_device_, {});
  launch_ = [this](Progress& progress) {
    staging_.refresh();
    kernels_(progress);
    staging_.deliver();
    received_ = share(buffers_.output->download());
  };
  timed_launch_ = [this](Progress& progress) { return by_host_clock(launch_, progress); };
}

// In this process, whoever wrote the kernel, since nothing that it does can harm the host.
void Run::simulate(const cudaDeviceProp& gpu, Checks checks) {
  if (request_.variant->backend == Backend::cpu)
    throw Refusal(request_.variant->name + " runs on the CPU, not on the simulator");
  const auto simulator = std::make_shared<const Simulator>(
      gpu, checks == Checks::source ? Simulator::Build::debug : Simulator::Build::optimised);
  own_device_ = simulator;
  bind_on(*simulator, {});
  launch_ = [this, checks, &on = *simulator](Progress& progress) {
    // The inspection takes the output for unwritten, so a fresh copy is made within it.
    const Launch kernels = [this](Progress& within) {
      staging_.refresh();
      kernels_(within);
    };
    inspection_ = std::make_shared<const Inspection>(
        inspect(on, arrays_to_inspect(on), kernels, *request_.simulation, leeway_for(request_),
                progress, checks));
    staging_.deliver();
    received_ = share(buffers_.output->download());
  };
  timed_launch_ = [this](Progress& progress) { return by_host_clock(launch_, progress); };
}

Job Run::arrays_to_inspect(const Simulator& simulator) const {
  Job arrays{buffers_.first->view(), buffers_.second ? buffers_.second->view() : View{}, output_};
  // The inputs come first, and the first of them is the one that the inspection knows.
  for (const auto& [role, name, view] : staging_.arrays | std::views::reverse) {
    sim::Region& region = simulator.buffer_of(view);
    region.name =
        std::format("the {} `{}`", role == Staging::Array::Role::input ? "input" : "buffer", name);
    region.is_read_only = role == Staging::Array::Role::input;
    if (region.is_read_only) arrays.input = view;
    if (role == Staging::Array::Role::output) arrays.output = view;
  }
  return arrays;
}

void Run::bind_on(const Device& device, DeviceBuffers buffers) {
  device_ = &device;
  buffers_ = complete_buffers(device, *request_.task, std::move(buffers));
  output_ = buffers_.output->view();
  kernels_ = prepared(request_, &device, buffers_.first->view(),
                      buffers_.second ? buffers_.second->view() : View{}, output_, staging_);
}

std::vector<LaunchTime> Run::launch_times(Progress& progress) const {
  const std::vector<Staging::Step>& steps = staging_.steps;
  const auto is_launch = [](const Staging::Step& step) { return !step.kernel.empty(); };
  if (card_ == nullptr || std::ranges::count_if(steps, is_launch) < 2) return received_times_;
  std::vector<Event> events(steps.size() + 1);
  staging_.refresh();
  launch_lead_in(*card_);
  events[0].record(card_->stream());
  for (std::size_t i = 0; i < steps.size(); ++i) {
    steps[i].launch(progress);
    events[i + 1].record(card_->stream());
  }
  card_->wait();
  std::vector<LaunchTime> times;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (is_launch(steps[i]))
      times.push_back({steps[i].kernel, events[i + 1].microseconds_after(events[i])});
  }
  return times;
}

std::vector<Finding> Run::findings() const {
  if (inspection_) return inspection_->findings;
  return screening_ ? screening_->findings : std::vector<Finding>{};
}

void Run::overwrite_output(const Image& content) {
  if (buffers_.output) {
    buffers_.output->upload(content);
    staging_.adopt_output();
  } else {
    std::memcpy(output_.data, content.view().data, output_.bytes());
  }
}

Image Run::copy_of_output() const {
  if (received_) return received_->copy();
  if (buffers_.output) return buffers_.output->download();
  Image copy(output_);
  std::memcpy(copy.view().data, output_.data, output_.bytes());
  return copy;
}

Image compute(const Machine& machine, const Request& request, Progress& progress,
              const std::function<void(const Run&)>& look) {
  // The output, and the copy of it that is returned: refuse before the work rather than after.
  const std::size_t host_copies = request.variant->backend == Backend::cpu ? 2 : 1;
  require_host_memory(host_copies * request.task->output.bytes());
  const Run run(machine, request);
  run.launch(progress);
  if (look) look(run);
  require_finished(run);
  return run.copy_of_output();
}

Image compute_buffer(const Machine& machine, const Request& request, const ExtraView& view,
                     Progress& progress) {
  const cudaDeviceProp& card = machine.card ? machine.card->properties() : usual_card();
  return compute(machine,
                 request.variant->user->request_for_buffer(request, view, card.multiProcessorCount),
                 progress);
}

Reference compute_reference(const SharedTask& task, Progress& progress, const Venue& venue) {
  const Variant& variant = task->filter->reference();
  const Request request = venue.request(task, variant, variant.blocks.preferred);
  // Only its output is wanted, so it is not rechecked.
  const Run run =
      request.simulation ? Run(usual_card(), request, Checks::all) : Run(Machine{}, request);
  const double microseconds = run.timed_launch(progress);
  require_finished(run);
  return {task, share(run.copy_of_output()), microseconds};
}

}  // namespace ks
