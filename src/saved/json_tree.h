// Parses JSON to a bounded depth, and hands over each result as it ends. All pairs of 1,024 ranks
// are a million results, which as one tree would take several times the file's size.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/errors.h"

namespace perftest::saved {

class JsonTree final : public nlohmann::json_sax<nlohmann::json> {
 public:
  using Json = nlohmann::json;
  using Taker = std::function<void(const Json& result)>;

  static constexpr std::size_t kMaxDepth = 32;

  // Each entry of the top-level `results` goes to `take`, and is not in the tree that is returned.
  // Throws UsageError.
  static Json parse(std::string_view text, const Taker& take) {
    Json root;
    JsonTree tree(text, take, root);
    Json::sax_parse(text.begin(), text.end(), &tree);
    return root;
  }

  bool null() override { return leaf(nullptr); }
  bool boolean(bool value) override { return leaf(value); }
  bool number_integer(number_integer_t value) override { return leaf(value); }
  bool number_unsigned(number_unsigned_t value) override { return leaf(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return leaf(value); }
  bool string(string_t& value) override { return leaf(value); }
  bool binary(binary_t& /*value*/) override { return leaf(nullptr); }
  bool start_object(std::size_t /*size*/) override { return open(Json::object()); }
  bool start_array(std::size_t /*size*/) override { return open(Json::array()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    key_ = name;
    if (open_.size() == 1) in_results_ = name == "results";
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    if (position > text_.size()) {
      throw UsageError("is truncated: the JSON stops short of its end; copy or save it again");
    }
    const std::string_view before = text_.substr(0, std::max<std::size_t>(position, 1) - 1);
    throw UsageError(fmt::format("is not valid JSON at line {}; give a file that --save wrote",
                                 std::count(before.begin(), before.end(), '\n') + 1));
  }

 private:
  JsonTree(std::string_view text, const Taker& take, Json& root)
      : text_(text), take_(take), root_(root) {}

  Json& place(Json value) {
    if (open_.empty()) return root_ = std::move(value);
    Json& parent = *open_.back();
    if (parent.is_object()) return parent[key_] = std::move(value);
    parent.push_back(std::move(value));
    return parent.back();
  }

  bool leaf(Json value) {
    place(std::move(value));
    return value_ended();
  }

  bool open(Json container) {
    if (open_.size() == kMaxDepth) {
      throw UsageError(
          fmt::format("is not perftest's JSON: it nests more than {} deep", kMaxDepth));
    }
    open_.push_back(&place(std::move(container)));
    return true;
  }

  bool close() {
    open_.pop_back();
    return value_ended();
  }

  bool value_ended() {
    if (in_results_ && open_.size() == 2 && open_.back()->is_array()) {
      take_(open_.back()->back());
      open_.back()->clear();
    }
    return true;
  }

  std::string_view text_;
  const Taker& take_;
  Json& root_;
  std::vector<Json*> open_;
  std::string key_;
  bool in_results_ = false;
};

}  // namespace perftest::saved
