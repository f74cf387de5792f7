#include "operations.h"

#include <ATen/DeviceAccelerator.h>

#include "engine/direct.h"
#include "engine/gradients.h"
#include "engine/linear.h"

namespace sumscope {
namespace {

Work start(const Argument& options) {
  return [options = read_device(options)](Session& session, Control&) {
    session.device.emplace(options);
    return at::tensor(
        Ids{session.device->threads.most(), session.device->is_cpu() ? 1 : at::accelerator::deviceCount()});
  };
}

Work pack_attention(const Argument& request) {
  using Kernel = Device::PackedKernel;
  return [kernel = request["kernel"].text() == "flash" ? Kernel::kFlash : Kernel::kEfficient,
          head_width = request["headWidth"].integer()](Session& session, Control&) {
    adopt_packed_kernel(session.device.value(), kernel, head_width);
    return at::Tensor();
  };
}

Work free_bytes(const Argument&) {
  return [](Session& session, Control&) { return at::tensor(session.device.value().free_bytes()); };
}

Work load(const Argument& model) {
  return [architecture = read_architecture(model["architecture"]), shape = read_shape(model["shape"]),
          weights = model["weights"].list(read_weight)](Session& session, Control&) {
    const Device& device = session.device.value();
    session.models.emplace_back(architecture, shape, load_weights(weights, device), device);
    session.tables.emplace_back(device, shape.width);
    return at::tensor(static_cast<int64_t>(session.models.size()) - 1);
  };
}

Work unload(const Argument&) {
  return [](Session& session, Control&) {
    session.models.clear();
    session.tables.clear();
    session.kept = {};
    if (session.device) session.device->empty_cache();
    return at::Tensor();
  };
}

Work save(const Argument& request) {
  const auto files = request["files"].list(
      [](const Argument& file) { return std::pair(file["name"].text(), file["text"].text()); });
  return
      [model = request["model"].integer(), path = request["path"].text(), files](Session& session, Control&) {
        session.model(model).save(path, {files.begin(), files.end()});
        return at::Tensor();
      };
}

Work score_rows(const Argument& request) {
  return [index = request["model"].integer(), given = request["rows"].list(read_edited_row),
          reading = read_reading(request), tempering = read_tempering(request["tempering"]),
          chunk = request["chunk"].integer()](Session& session, Control& control) {
    const Model& model = session.model(index);
    const std::vector<Row> rows = apply_edits(given);
    const at::Tensor found = states(model, rows, reading, session.kept, control);
    return score({model, found}, concatenated(column(rows, &Row::tokens)), tempering, chunk, control);
  };
}

Work predict_rows(const Argument& request) {
  return [model = request["model"].integer(), rows = request["rows"].list(read_edited_row),
          reading = read_reading(request),
          slots = request["slots"].ids()](Session& session, Control& control) {
    session.table(model).reserve(slots);
    const at::Tensor found = states(session.model(model), apply_edits(rows), reading, session.kept, control);
    session.table(model).write(slots, found);
    // One number, so that the job ends when the device is done with it, and its time is its own.
    return found[0][0];
  };
}

Work attend_rows(const Argument& request) {
  return [model = request["model"].integer(), rows = request["rows"].list(read_edited_row)](
             Session& session, Control& control) {
    return source_attention(session.model(model), apply_edits(rows), control);
  };
}

Work compare_predictions(const Argument& request) {
  const auto given = request["predictions"].list(
      [](const Argument& one) { return std::pair(one["model"].integer(), one["slots"].ids()); });
  return [given, tokens = request["tokens"].ids(), tempering = read_tempering(request["tempering"]),
          top = request["top"].integer(),
          chunk = request["chunk"].integer()](Session& session, Control& control) {
    std::vector<Prediction> predictions;
    for (const auto& [model, slots] : given)
      predictions.push_back({session.model(model), session.table(model).read(slots)});
    return compare(predictions, tokens, tempering, top, chunk, control);
  };
}

Work generate_summaries(const Argument& request) {
  return [model = request["model"].integer(), sources = request["sources"].list(&Argument::ids),
          search = read_search(request["search"]), reading = read_reading(request),
          slots = request["slots"].ids()](Session& session, Control& control) {
    TORCH_CHECK(slots.size() == sources.size() * search.max_length, "each source needs maxLength slots");
    session.table(model).reserve(slots);
    const Generated generated =
        generate(session.model(model), sources, search, reading, session.kept, control);
    Ids tokens(slots.size(), -1), used;
    for (size_t source = 0; source < sources.size(); source++) {
      for (size_t i = 0; i < generated.tokens[source].size(); i++) {
        tokens[source * search.max_length + i] = generated.tokens[source][i];
        used.push_back(slots[source * search.max_length + i]);
      }
    }
    session.table(model).write(used, generated.states);
    return at::tensor(tokens);
  };
}

Work integrate_path(const Argument& request) {
  const Integration integration{read_path(request["path"]), read_quadrature(request["rule"]),
                                request["embeddings"].flag(), request["queriesPerPass"].integer(),
                                request["chunk"].integer()};
  return [model = request["model"].integer(), integration](Session& session, Control& control) {
    return integrate(session.model(model), integration, control);
  };
}

Work integrate_paths_directly(const Argument& request) {
  const DirectSizes sizes{request["piece"].integer(), request["block"].integer(), request["chunk"].integer()};
  return [model = request["model"].integer(), paths = request["paths"].list(read_direct_path),
          kept = request["kept"].ids(), rule = read_quadrature(request["rule"]),
          sizes](Session& session, Control& control) {
    return integrate_directly(session.model(model), paths, session.kept.find(kept), rule, sizes, control);
  };
}

Work release_sources(const Argument& request) {
  return [kept = request["kept"].ids()](Session& session, Control&) {
    session.kept.release(kept);
    return at::Tensor();
  };
}

// Square products and nothing else: their time gives the rate that benchmarks are held against.
Work multiply(const Argument& request) {
  return [size = request["size"].integer(), times = request["times"].integer()](Session& session,
                                                                                Control& control) {
    const at::Tensor square = at::full({size, size}, 1.0 / size, session.device.value().floats());
    at::Tensor product = square;
    for (int64_t time = 0; time < times; time++) {
      product = sumscope::linear(square, square, square[0]);
      session.device->threads.adapt();
      control.advance(2.0 * size * size * size);
    }
    return product[0][0];
  };
}

}  // namespace

const std::map<std::string, Work (*)(const Argument&)> kOperations = {
    {"start", start},
    {"packAttention", pack_attention},
    {"freeBytes", free_bytes},
    {"load", load},
    {"unload", unload},
    {"save", save},
    {"score", score_rows},
    {"predict", predict_rows},
    {"attention", attend_rows},
    {"compare", compare_predictions},
    {"generate", generate_summaries},
    {"integrate", integrate_path},
    {"integrateDirectly", integrate_paths_directly},
    {"release", release_sources},
    {"multiply", multiply},
};

}  // namespace sumscope
