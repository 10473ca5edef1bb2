#include "gpu/measure/run.hpp"

#include <cstring>
#include <format>

#include "gpu/device/probes.hpp"
#include "gpu/measure/isolation.hpp"

namespace ks {
namespace {

const Card& require_card(const Machine& machine) {
  if (!machine.card) throw Refusal("CUDA variants cannot run: " + machine.why_no_card);
  machine.card->make_current();
  return *machine.card;
}

}  // namespace

DeviceBuffers complete_buffers(const Machine& machine, const Task& task, DeviceBuffers buffers) {
  const Card& card = require_card(machine);
  const std::size_t needed = task.operand->layout().bytes() + task.output.bytes();
  if (const std::size_t total = card.properties().totalGlobalMem; needed > total) {
    throw Refusal(std::format("this needs {} of the card's memory, and {} has {}",
                              bytes_text(needed), card.name(), bytes_text(total)));
  }
  if (!buffers.first) buffers.first = on_device(card, *task.operand);
  if (!buffers.second && task.second_operand)
    buffers.second = on_device(card, *task.second_operand);
  if (!buffers.output) {
    // Zeroed, or a variant that skips outputs would show what an earlier one left in this memory.
    buffers.output = on_device(card, task.output);
    card.fill(buffers.output->view().data, 0, task.output.bytes());
  }
  return buffers;
}

Run::Run(const Machine& machine, Request request, DeviceBuffers buffers)
    : request_(std::move(request)) {
  if (const std::string reason = objection_to(request_); !reason.empty()) throw Refusal(reason);
  if (request_.variant->isolation != nullptr) return;
  const Task& task = *request_.task;
  Job job{.kind = task.kind, .settings = task.settings, .block = request_.block};
  if (request_.variant->backend == Backend::cuda) {
    job.device = card_ = &require_card(machine);
    buffers_ = complete_buffers(machine, task, std::move(buffers));
    job.input = buffers_.first->view();
    if (buffers_.second) job.second = buffers_.second->view();
    output_ = buffers_.output->view();
  } else {
    job.input = task.operand->view();
    if (task.second_operand) job.second = task.second_operand->view();
    output_ = host_output_.emplace(task.output).view();
  }
  job.output = output_;
  launch_ = request_.variant->prepare(job);
}

void Run::launch(Progress& progress) const {
  if (request_.variant->isolation != nullptr) {
    timed_launch(progress);
  } else {
    launch_(progress);
  }
}

double Run::timed_launch(Progress& progress) const {
  if (Isolation* elsewhere = request_.variant->isolation) {
    const Isolation::Output output = elsewhere->run(request_, progress);
    received_ = output.image;
    return output.microseconds;
  }
  if (card_ == nullptr) {
    const auto start = Clock::now();
    launch_(progress);
    return microseconds_since(start);
  }
  Event start;
  Event stop;
  launch_lead_in(*card_);
  start.record(card_->stream());
  launch_(progress);
  stop.record(card_->stream());
  return stop.microseconds_after(start);
}

void Run::overwrite_output(const Image& content) {
  if (buffers_.output) {
    buffers_.output->upload(content);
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

Image compute(const Machine& machine, const Request& request, Progress& progress) {
  // The output, and the copy of it that is returned: refuse before the work rather than after.
  const std::size_t host_copies = request.variant->backend == Backend::cpu ? 2 : 1;
  require_host_memory(host_copies * request.task->output.bytes());
  const Run run(machine, request);
  run.launch(progress);
  return run.copy_of_output();
}

Reference compute_reference(const SharedTask& task, Progress& progress) {
  const Variant& variant = task->filter->reference();
  const Run run(Machine{}, {task, &variant, variant.blocks.preferred});
  const double microseconds = run.timed_launch(progress);
  return {task, share(run.copy_of_output()), microseconds};
}

}  // namespace ks
