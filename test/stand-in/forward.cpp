// Stands in for a user's program: runs an exported archive with libtorch alone, and none of sumscope's
// operators. Usage: forward ARCHIVE SOURCE PREFIX, with ids between spaces. It prints each position's
// log-probabilities.
#include <torch/csrc/jit/serialization/import.h>

#include <iostream>
#include <iterator>
#include <sstream>

// A batch of these ids backwards, then as they are, so that rows must be kept apart.
static at::Tensor rows_of(const char* text) {
  std::istringstream stream(text);
  const at::Tensor ids = at::tensor(std::vector<int64_t>(std::istream_iterator<int64_t>(stream), {}));
  return at::stack({ids.flip(0), ids});
}

int main(int, char** arguments) {
  torch::jit::Module model = torch::jit::load(arguments[1]);
  const at::Tensor logits = model.forward({rows_of(arguments[2]), rows_of(arguments[3])}).toTensor()[1];
  std::cout.precision(8);
  for (const at::Tensor& row : logits.log_softmax(1).unbind()) {
    for (const float value : at::ArrayRef(row.data_ptr<float>(), row.numel())) std::cout << value << ' ';
    std::cout << '\n';
  }
}
