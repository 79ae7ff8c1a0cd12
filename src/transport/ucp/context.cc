#include "transport/ucp/context.h"

#include "host/user_namespace.h"

namespace perftest::ucp {
namespace {

void choose_transports(Features& features, const device::ConnectionConfig& config) {
  if (config.user_picks_path) return;
  auto& settings = features.settings;
  if (config.disable_p2p) {
    // UCX warns of any name that it has no transport for.
    const std::string ipc = config.device ? config.device->properties().ipc_transport : "";
    settings.emplace_back("TLS", ipc.empty() ? "^sm,self" : "^sm,self," + ipc);
  } else if (config.stays_in_shared_memory()) {
    // UCX would pick shared memory anyway, but would also listen on every network interface.
    settings.emplace_back("TLS", config.is_own_peer ? "sm,self" : "sm");
    settings.emplace_back("NET_DEVICES", "all");
  } else if (!config.shares_memory && host::is_in_user_namespace()) {
    // UCX would take these to a process in another user namespace, which the kernel forbids.
    settings.emplace_back("TLS", "^posix,cma");
  }
}

std::uint64_t features_for(const device::ConnectionConfig& config) {
  if (is_in(config.command, kTagged)) return UCP_FEATURE_TAG;
  if (config.command == Command::am) return UCP_FEATURE_AM;
  if (config.command == Command::stream) return UCP_FEATURE_STREAM;
  if (!config.counts) return UCP_FEATURE_RMA;
  const bool narrow = is_in(config.command, kAtomics) && config.operation_bytes == 4;
  return UCP_FEATURE_RMA | (narrow ? UCP_FEATURE_AMO32 : UCP_FEATURE_AMO64);
}

}  // namespace

Features all_features(const device::ConnectionConfig& config, Features features) {
  features.mask |= features_for(config);
  if (config.tuning.wakeup || config.tuning.sleeps) features.mask |= UCP_FEATURE_WAKEUP;
  choose_transports(features, config);
  return features;
}

Context make_context(const Features& features, bool shared_by_threads) {
  silence_leak_warnings();

  ucp_config_t* read = nullptr;
  require(ucp_config_read(nullptr, nullptr, &read), "read its UCX_* settings");
  const Owned<ucp_config_t, ucp_config_release> ucx_config(read);
  for (const auto& [name, value] : features.settings) {
    require(ucp_config_modify(ucx_config.get(), name.c_str(), value.c_str()), "set " + name);
  }

  ucp_params_t parameters{};
  parameters.field_mask =
      UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_MT_WORKERS_SHARED | UCP_PARAM_FIELD_NAME;
  // Scripts that read the tables of UCX_PROTO_INFO look for this name.
  parameters.name = "perftest";
  parameters.features = features.mask;
  parameters.mt_workers_shared = shared_by_threads ? 1 : 0;
  ucp_context_h context = nullptr;
  require(ucp_init(&parameters, ucx_config.get(), &context),
          "start (see UCX_TLS and UCX_NET_DEVICES)");
  return {context, ucp_cleanup};
}

}  // namespace perftest::ucp
