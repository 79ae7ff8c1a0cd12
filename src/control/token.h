// The secret of --token-file, and the proofs by which a client and a server show that they have it.
#pragma once

#include <string>
#include <string_view>

namespace perftest::control {

class Token {
 public:
  enum class Prover : bool { client, server };

  static constexpr std::string_view kNoProof = "-";

  // Without a secret.
  Token() = default;
  // The secret is the file's bytes, without a byte order mark and the white space around them.
  // Throws UsageError.
  static Token read(const std::string& path);

  bool has_secret() const { return !secret_.empty(); }
  bool is_easy_to_guess() const { return has_secret() && secret_.size() < 16; }

  // HMAC-SHA-256, in hexadecimal, of the prover's name and `challenges`. kNoProof without a secret.
  std::string proof(Prover prover, std::string_view challenges) const;
  bool accepts(std::string_view proof, Prover prover, std::string_view challenges) const;

 private:
  std::string secret_;
};

}  // namespace perftest::control
