#include "support/saved_samples.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "output/json_reader.h"

namespace perftest::test {
namespace {

std::string json_object(const std::string& keys, const std::string& more) {
  std::string text = '{' + keys + (more.empty() ? "" : ", " + more) + '}';
  std::replace(text.begin(), text.end(), '\'', '"');
  return text;
}

std::string latency_key(const std::string& kind, double us) {
  return fmt::format(
      "'latency_us': {{'kind': '{0}', 'samples': 1000, 'mean': {1}, 'min': {2}, 'p50': {1}, "
      "'p90': {3}, 'p99': {4}, 'p999': {5}, 'max': {6}}}",
      kind, us, us * 0.9, us * 1.1, us * 2, us * 4, us * 8);
}

std::string measured_keys(const std::string& test, const std::string& metric, double value,
                          double share) {
  std::string keys = fmt::format(
      "'name': '{0}', 'test': '{0}', 'transport': 'ucp', 'size': 8, 'fc_window': 1, "
      "'ranks': [0, 1], 'status': 'ok', 'verified': 'last', ",
      test);
  if (share == 0) return keys;
  return keys + fmt::format("'interval': {{'metric': '{}', 'low': {}, 'high': {}}}, ", metric,
                            value * (1 - share), value * (1 + share));
}

}  // namespace

std::string latency_row(double us, double share, const std::string& more) {
  return json_object(
      measured_keys("put_lat", "latency_us.mean", us, share) + latency_key("half_round_trip", us),
      more);
}

std::string bandwidth_row(double bytes_per_s, double share, const std::string& more) {
  return json_object(measured_keys("put_bw", "bandwidth_bytes_per_s", bytes_per_s, share) +
                         fmt::format("'bandwidth_bytes_per_s': {}, ", bytes_per_s) +
                         latency_key("issue_interval", 1),
                     more);
}

std::string rounds_row(double us, double share, const std::string& more) {
  const std::string keys = fmt::format(
      "'rounds': 5, 'interval': {{'metric': 'latency_us.mean', 'low': {}, 'high': {}, "
      "'scope': 'processes'}}",
      us / (1 + share), us * (1 + share));
  return latency_row(us, 0, more.empty() ? keys : keys + ", " + more);
}

std::string unfinished_row(const std::string& status, const std::string& more) {
  return json_object(fmt::format("'name': 'put_lat', 'test': 'put_lat', 'transport': 'auto', "
                                 "'size': 8, 'status': '{}', 'reason': 'no luck'",
                                 status),
                     more);
}

std::string saved_text(const std::vector<std::string>& rows, const std::string& more) {
  return json_object(
      "'schema': 1, 'tool': {'name': 'perftest', 'version': '0.1.0'},\n"
      "'system': {'started': '2026-01-02T03:04:05Z', 'hosts': []},\n"
      "'results': [" +
          join(rows, ",\n") + ']',
      more);
}

Document saved_document(const std::vector<std::string>& rows, const std::string& more) {
  return output::parse_document(saved_text(rows, more), "run.json");
}

std::string document_with_every_key() {
  const std::string arithmetic =
      "{'name': 'fma_chains', 'test': 'fma_chains', 'type': 'f32x4', 'self_sized': true, "
      "'size': 0, 'status': 'ok', 'flop_per_s': 3e12, 'across_ranks': {'min': 1e12, 'max': 2e12, "
      "'mean': 1.5e12, 'slowest_rank': 1, 'slowest_host': 'node2'}}";
  return saved_text(
      {bandwidth_row(2e9, 0.02,
                     "'name': 'tuned', 'backend': 'cuda', 'memory': 'cuda', 'level': 'warp', "
                     "'size': 1024, 'elements': [512, 512], 'senders': 4, 'outstanding': 32, "
                     "'fc_window': 4, 'channels': 2, 'channel_policy': 'random', 'split': true, "
                     "'working_set': 1048576, 'options': {'layout': 'zcopy'}, 'disable_p2p': true, "
                     "'bidir': true, 'multi_pair': true, 'path': 'tcp/eth0', 'cpus': [[0], [1]], "
                     "'gpus': [0], 'rounds': 5, 'warmup_iterations': 1, 'iterations': 9, "
                     "'messages': 36, 'bytes': 9216, 'seconds': 0.5, 'messages_per_s': 72, "
                     "'threads': 64, 'blocks': 2, 'channel_seed': 7, 'hosts': ['node1', 'node2'], "
                     "'started': '2026-01-02T03:04:06Z', 'per_round': [1.9e9, 2.1e9], "
                     "'per_rank': [{'rank': 0, 'host': 'node1', 'value': 2e9}], "
                     "'devices': [{'rank': 0, 'name': 'eth0', 'sent_bytes': 9900, "
                     "'received_bytes': 660, 'errors': {'rx_errors': 1}}], "
                     "'stage': 'links', 'rail': 'eth0', 'gpu_index': 0, "
                     "'limit_missed': 'below 3 GB/s', 'notes': ['unstable']"),
       latency_row(2, 0.02,
                   "'fence': true, 'quiet_each': true, 'wait_until': true, 'global': true, "
                   "'varied': {'fence': 'on'}, 'varied_group': 3, 'ab_side': 'A', 'ab_pair': 1, "
                   "'per_round_p50_us': [2, 2.1], 'per_round_p99_us': [4, 4.5], "
                   "'interval': {'metric': 'latency_us.mean', 'low': 1.9, 'high': 2.1, "
                   "'scope': 'processes'}, 'notes': ['disturbed'], "
                   "'disturbance': {'cause': 'steal', 'rank': 1, 'host': 'node2', 'share': 0.25, "
                   "'involuntary_switches': 3}, "
                   "'latency_us': {'kind': 'round_trip', 'samples': 9, 'mean': 2, 'min': 1, "
                   "'p50': 2, 'p90': 3, 'p99': 4, 'p999': 5, 'max': 6, "
                   "'percentile': {'rank': 75, 'value': 2.5}}"),
       bandwidth_row(1e8, 0.02, "'all_pairs': true, 'ranks': [1, 0], 'notes': ['outlier']"),
       arithmetic,
       latency_row(3, 0.02,
                   "'name': 'soak', 'reverse': true, 'self_endpoint': true, 'rate_messages_per_s': "
                   "1000, 'every_s': 1, "
                   "'series_metric': 'latency_us.mean', 'series': [{'start_s': 0, 'seconds': 2, "
                   "'value': 3, 'iterations': 2000, 'p50': 2, 'p90': 3, 'p99': 4, 'p999': 5, "
                   "'max': 6, 'worst': 3.5}], 'load': {'options': '-t put_bw', "
                   "'idle': {'kind': 'round_trip', 'samples': 9, 'mean': 1, 'min': 1, 'p50': 1, "
                   "'p90': 1, 'p99': 2, 'p999': 2, 'max': 2}, 'idle_bandwidth_bytes_per_s': 8000, "
                   "'slowdown_mean': 3, 'slowdown_p99': 2, 'bandwidth_bytes_per_s': 5e7, "
                   "'pattern': 'pair', 'ranks': [0, 1], 'shares_cpus': false}"),
       latency_row(9, 0,
                   "'name': 'hello', 'test': 'hello', "
                   "'values': [{'rank': 1, 'from': 0, 'value': 42}]"),
       latency_row(4, 0.02,
                   "'name': 'reduce', 'test': 'reduce', 'type': 'bf16', 'op': 'max', 'root': 1, "
                   "'in_place': true, 'pipelined': true, 'graph': true, 'with_counts': true, "
                   "'blocks': 1, 'total_size': 8, 'algbw_bytes_per_s': 2e6, "
                   "'busbw_bytes_per_s': 3e6, "
                   "'across_ranks': {'min': 3, 'max': 5, 'mean': 4, 'slowest_rank': 0}, "
                   "'straggler': {'rank': 1, 'host': 'node2', 'share': 0.75}"),
       unfinished_row("failed"),
       unfinished_row(
           "planned",
           "'duration_s': 0.5, 'to_itself': true, 'self_shaped': true, 'rate_bytes_per_s': 5e6")},
      "'system': {'started': '2026-01-02T03:04:05Z', 'launch': 'mpi', 'hosts': ["
      "{'rank': 0, 'name': 'node1', 'cpu_model': 'Some CPU', 'cpus': [0, 1], 'virtual': true, "
      "'cpu_count': 2, 'memory_bytes': 4096, 'gpus': ['10de:2330'], "
      "'last_cache_bytes': 1048576, 'libraries': {'ucx': '1.13.1'}, "
      "'environment': {'UCX_TLS': 'tcp'}, 'devices': [{'name': 'eth0', 'kind': 'netdev', "
      "'state': 'up', 'link_layer': 'ethernet', 'rate_bytes_per_s': 1250000000, 'mtu': 9000, "
      "'firmware': '1.2', 'numa_node': 1}]}, {'rank': 1, 'name': 'node2'}], "
      "'pinning': [{'rank': 0, 'cpus': [0]}], 'gpus': [{'rank': 0, 'index': 0, "
      "'name': 'Some GPU', 'bus_id': '0000:01:00.0', 'runtime': 'CUDA 13.0'}]}, "
      "'verdicts': [{'name': 'put_bw', 'size': 8, 'kind': 'link', 'ranks': [1, 0], 'ratio': 9, "
      "'text': 'the link from node2 to node1 is slow', 'hosts': ['node2', 'node1'], 'device': "
      "'eth0', "
      "'problem': 'slow', 'confirmed': false}]");
}

}  // namespace perftest::test
