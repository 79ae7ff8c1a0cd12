#include "control/token.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "config.h"
#include "core/errors.h"
#include "core/input.h"

#if HAVE_OPENSSL
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#endif

namespace perftest::control {

#if HAVE_OPENSSL
Token Token::read(const std::string& path) {
  constexpr std::size_t kMostBytes = 4096;
  constexpr std::string_view kWhiteSpace = " \t\r\n";
  const std::string what = "--token-file " + path;
  Token token;
  std::string& secret = token.secret_;
  secret = read_input(path, what, [](std::string_view bytes) { return bytes.size() > kMostBytes; });
  if (secret.size() > kMostBytes) throw UsageError(what + ": a secret has at most 4 KiB");
  if (secret.starts_with("\xef\xbb\xbf")) secret.erase(0, 3);
  secret.erase(secret.find_last_not_of(kWhiteSpace) + 1);
  secret.erase(0, secret.find_first_not_of(kWhiteSpace));
  if (secret.empty()) {
    throw UsageError(what + ": the file is empty; make a secret with `openssl rand -hex 32`");
  }
  return token;
}

std::string Token::proof(Prover prover, std::string_view challenges) const {
  if (!has_secret()) return std::string(kNoProof);
  const std::string text =
      fmt::format("perftest {} {}", prover == Prover::client ? "client" : "server", challenges);
  std::array<unsigned char, 32> digest{};
  if (::HMAC(::EVP_sha256(), secret_.data(), static_cast<int>(secret_.size()),
             reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data(),
             nullptr) == nullptr) {
    throw std::runtime_error("OpenSSL cannot compute an HMAC with SHA-256");
  }
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

bool Token::accepts(std::string_view proof, Prover prover, std::string_view challenges) const {
  const std::string expected = this->proof(prover, challenges);
  return proof.size() == expected.size() &&
         ::CRYPTO_memcmp(proof.data(), expected.data(), expected.size()) == 0;
}
#else
Token Token::read(const std::string& /*path*/) {
  throw UsageError(
      "--token-file: this build has no OpenSSL; install libssl-dev, and configure again");
}

std::string Token::proof(Prover /*prover*/, std::string_view /*challenges*/) const {
  return std::string(kNoProof);
}

bool Token::accepts(std::string_view proof, Prover /*prover*/,
                    std::string_view /*challenges*/) const {
  return proof == kNoProof;
}
#endif

}  // namespace perftest::control
