#include "transport/uct/interface.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <span>

#include "core/errors.h"
#include "core/text.h"
#include "host/describe.h"

namespace perftest::uct {
namespace {

using ucp::require;

// A domain that does not open has no hardware here.
void add_resources(uct_component_h component, const char* name, std::vector<Resource>& resources) {
  uct_md_config_t* read = nullptr;
  require(uct_md_config_read(component, nullptr, nullptr, &read), "read its UCX_* settings");
  const Owned<uct_md_config_t, uct_config_release> ucx_config(read);
  uct_md_h opened = nullptr;
  if (uct_md_open(component, name, ucx_config.get(), &opened) != UCS_OK) return;
  const std::shared_ptr<uct_md> domain(opened, uct_md_close);

  uct_tl_resource_desc_t* list = nullptr;
  unsigned count = 0;
  require(uct_md_query_tl_resources(opened, &list, &count), "list its transports");
  const Owned<uct_tl_resource_desc_t, uct_release_tl_resource_list> owner(list);
  for (const uct_tl_resource_desc_t& each : std::span(list, count)) {
    resources.push_back({component, domain, each.tl_name, each.dev_name});
  }
}

std::vector<Resource> all_resources() {
  uct_component_h* components = nullptr;
  unsigned count = 0;
  require(uct_query_components(&components, &count), "list its components");
  const Owned<uct_component_h, uct_release_component_list> owner(components);
  std::vector<Resource> resources;
  for (uct_component_h component : std::span(components, count)) {
    uct_component_attr_t attributes{};
    attributes.field_mask = UCT_COMPONENT_ATTR_FIELD_MD_RESOURCE_COUNT;
    if (uct_component_query(component, &attributes) != UCS_OK) continue;
    std::vector<uct_md_resource_desc_t> domains(attributes.md_resource_count);
    attributes.field_mask = UCT_COMPONENT_ATTR_FIELD_MD_RESOURCES;
    attributes.md_resources = domains.data();
    if (domains.empty() || uct_component_query(component, &attributes) != UCS_OK) continue;
    for (const uct_md_resource_desc_t& domain : domains) {
      add_resources(component, domain.md_name, resources);
    }
  }
  return resources;
}

std::string names_of(const std::vector<Resource>& resources) {
  std::vector<std::string> names;
  names.reserve(resources.size());
  for (const Resource& resource : resources) names.push_back(resource.name());
  return join(names, ", ");
}

bool is_among_net_devices(const Resource& resource) {
  const std::string list = host::environment_variable("UCX_NET_DEVICES").value_or("");
  const std::vector<std::string_view> devices = split(list, ',');
  return std::find(devices.begin(), devices.end(), resource.device) != devices.end();
}

ucs_async_mode_t async_mode_for(AsyncMode mode) {
  return mode == AsyncMode::thread_mutex ? UCS_ASYNC_MODE_THREAD_MUTEX
                                         : UCS_ASYNC_MODE_THREAD_SPINLOCK;
}

template <class Address>
const Address* as(const std::string& bytes) {
  return reinterpret_cast<const Address*>(bytes.data());
}

template <class Address, class Handle>
std::string fetch(ucs_status_t (*get)(Handle, Address*), Handle handle, std::size_t bytes) {
  std::string address(bytes, '\0');
  if (bytes > 0) require(get(handle, reinterpret_cast<Address*>(address.data())), "get an address");
  return address;
}

}  // namespace

std::vector<Resource> find_resources(const device::ConnectionConfig& config) {
  const std::string& wanted = config.tuning.uct_transport;
  const std::string& device = config.tuning.uct_device;
  const std::vector<Resource> all = all_resources();
  std::vector<Resource> found;
  const auto take = [&](auto suits) {
    std::copy_if(all.begin(), all.end(), std::back_inserter(found), suits);
  };

  if (wanted.empty() && (device.empty() || device == "memory")) {
    if (!config.shares_memory || config.disable_p2p) {
      throw Unavailable("transport uct needs -x and -d to take a network; there are " +
                        names_of(all));
    }
    for (const std::string_view each : {"posix", "sysv", "xpmem", "cma", "knem"}) {
      take([&](const Resource& resource) { return resource.transport == each; });
    }
  } else {
    take([&](const Resource& resource) {
      return (wanted.empty() || resource.transport == wanted) &&
             (device.empty() || lowercase(resource.device) == lowercase(device));
    });
    if (device.empty() && found.size() > 1) {
      const std::string choice = names_of(found);
      std::erase_if(found, std::not_fn(is_among_net_devices));
      if (found.size() != 1) throw Unavailable("give -d to choose among " + choice);
    }
  }
  if (found.empty()) {
    throw Unavailable(fmt::format("UCT has no {}/{} here, only {}", wanted.empty() ? "*" : wanted,
                                  device.empty() ? "*" : device, names_of(all)));
  }
  return found;
}

Interface::Interface(const Resource& resource, const Tuning& tuning) : name_(resource.name()) {
  ucs_async_context_t* async = nullptr;
  require(ucs_async_context_create(async_mode_for(tuning.async_mode), &async), "start (see -A)");
  async_.reset(async);
  uct_worker_h worker = nullptr;
  require(uct_worker_create(async, ucp::thread_mode_for(tuning.thread_mode), &worker),
          "create a worker");
  worker_.reset(worker);

  uct_iface_config_t* read = nullptr;
  require(uct_md_iface_config_read(resource.domain.get(), resource.transport.c_str(), nullptr,
                                   nullptr, &read),
          "read its UCX_* settings");
  const Owned<uct_iface_config_t, uct_config_release> ucx_config(read);
  uct_iface_params_t parameters{};
  parameters.field_mask = UCT_IFACE_PARAM_FIELD_OPEN_MODE | UCT_IFACE_PARAM_FIELD_DEVICE |
                          UCT_IFACE_PARAM_FIELD_RX_HEADROOM | UCT_IFACE_PARAM_FIELD_CPU_MASK;
  parameters.open_mode = UCT_IFACE_OPEN_MODE_DEVICE;
  parameters.mode.device = {resource.transport.c_str(), resource.device.c_str()};
  uct_iface_h interface = nullptr;
  const ucs_status_t status =
      uct_iface_open(resource.domain.get(), worker, &parameters, ucx_config.get(), &interface);
  if (status != UCS_OK) {
    throw Unavailable(fmt::format("UCT cannot open {}: {}", name_, ucs_status_string(status)));
  }
  interface_.reset(interface);
  require(uct_iface_query(interface, &attributes_), "describe " + name_);
  uct_iface_progress_enable(interface, UCT_PROGRESS_SEND | UCT_PROGRESS_RECV);

  if ((attributes_.cap.flags & UCT_IFACE_FLAG_CONNECT_TO_IFACE) != 0) return;
  uct_ep_params_t unconnected{};
  unconnected.field_mask = UCT_EP_PARAM_FIELD_IFACE;
  unconnected.iface = interface;
  uct_ep_h endpoint = nullptr;
  require(uct_ep_create(&unconnected, &endpoint), "create an endpoint");
  endpoint_.reset(endpoint);
}

void Interface::append_address(device::Address& address) const {
  address.push_back(fetch(uct_iface_get_device_address, handle(), attributes_.device_addr_len));
  address.push_back(fetch(uct_iface_get_address, handle(), attributes_.iface_addr_len));
  address.push_back(fetch(uct_ep_get_address, endpoint(), endpoint_ ? attributes_.ep_addr_len : 0));
}

void Interface::connect(const std::string* peer) {
  const auto* device = as<uct_device_addr_t>(peer[0]);
  const auto* interface = as<uct_iface_addr_t>(peer[1]);
  if (peer[0].empty() != (attributes_.device_addr_len == 0) ||
      peer[1].size() != attributes_.iface_addr_len ||
      uct_iface_is_reachable(handle(), device, interface) == 0) {
    throw Unavailable(name_ + " does not reach the peer");
  }
  if (endpoint_) {
    return require(uct_ep_connect_to_ep(endpoint(), device, as<uct_ep_addr_t>(peer[2])),
                   "reach the peer");
  }
  uct_ep_params_t parameters{};
  parameters.field_mask =
      UCT_EP_PARAM_FIELD_IFACE | UCT_EP_PARAM_FIELD_DEV_ADDR | UCT_EP_PARAM_FIELD_IFACE_ADDR;
  parameters.iface = handle();
  parameters.dev_addr = device;
  parameters.iface_addr = interface;
  uct_ep_h endpoint = nullptr;
  require(uct_ep_create(&parameters, &endpoint), "reach the peer");
  endpoint_.reset(endpoint);
}

}  // namespace perftest::uct
