#include "transport/ucp/am_port.h"

#include <fmt/format.h>

#include "core/errors.h"
#include "transport/landing.h"
#include "transport/ucp/library.h"

namespace perftest::ucp {

AmInbox::AmInbox(const MessagePort& base)
    : port(base),
      header(base.config->tuning.header_bytes.value_or(0)),
      copies_(base.config->tuning.copies_am) {
  ucp_worker_attr_t attributes{};
  attributes.field_mask = UCP_WORKER_ATTR_FIELD_MAX_AM_HEADER;
  require(ucp_worker_query(port.worker, &attributes), "describe its worker");
  if (header.size() > attributes.max_am_header) {
    throw Unavailable(fmt::format("-H {}: a header has at most {} bytes here", header.size(),
                                  attributes.max_am_header));
  }
  set_handler(kData, [](void* self, const void*, std::size_t, void* data, std::size_t bytes,
                        const ucp_am_recv_param_t* details) {
    return static_cast<AmInbox*>(self)->on_data(data, bytes, details->recv_attr);
  });
  set_handler(kToken, [](void* self, const void*, std::size_t, void*, std::size_t,
                         const ucp_am_recv_param_t*) {
    ++static_cast<AmInbox*>(self)->tokens_;
    return UCS_OK;
  });
}

void AmInbox::close() {
  for (const Early& early : early_) {
    if (early.held != nullptr) ucp_am_data_release(port.worker, early.held);
  }
  early_.clear();
  for (const unsigned id : {kData, kToken}) set_handler(id, nullptr);
}

void AmInbox::set_handler(unsigned id, ucp_am_recv_callback_t handler) {
  ucp_am_handler_param_t parameters{};
  parameters.field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_FLAGS |
                          UCP_AM_HANDLER_PARAM_FIELD_CB | UCP_AM_HANDLER_PARAM_FIELD_ARG;
  parameters.id = id;
  parameters.flags = UCP_AM_FLAG_WHOLE_MSG;
  parameters.cb = handler;
  parameters.arg = this;
  const ucs_status_t status = ucp_worker_set_am_recv_handler(port.worker, &parameters);
  if (handler != nullptr) require(status, "set a handler");
}

ucs_status_t AmInbox::on_data(void* data, std::size_t bytes, std::uint64_t attributes) {
  const bool rendezvous = (attributes & UCP_AM_RECV_ATTR_FLAG_RNDV) != 0;
  if (!posted_.empty()) [[likely]] {
    const Posted posted = posted_.front();
    posted_.pop_front();
    if (!rendezvous && !posted.message.checked && !copies_ && bytes == posted.message.bytes)
        [[likely]] {
      posted.request->finish(UCS_OK);
      return UCS_OK;
    }
    deliver(posted, data, bytes, rendezvous);
    return rendezvous ? UCS_INPROGRESS : UCS_OK;
  }
  if (rendezvous || (attributes & UCP_AM_RECV_ATTR_FLAG_DATA) != 0) {
    early_.push_back({data, bytes, rendezvous, {}});
    return UCS_INPROGRESS;
  }
  const auto* start = static_cast<const std::byte*>(data);
  early_.push_back({nullptr, bytes, false, {start, start + bytes}});
  return UCS_OK;
}

void AmInbox::take_early(Posted posted) {
  Early& early = early_.front();
  deliver(posted, early.held != nullptr ? early.held : early.copy.data(), early.bytes,
          early.rendezvous);
  if (early.held != nullptr && !early.rendezvous) ucp_am_data_release(port.worker, early.held);
  early_.pop_front();
}

void AmInbox::deliver(Posted posted, void* data, std::size_t bytes, bool rendezvous) {
  Request& request = *posted.request;
  if (bytes != posted.message.bytes) return request.finish(UCS_ERR_MESSAGE_TRUNCATED);
  if (!rendezvous) {
    if (posted.message.checked || copies_) {
      transport::land(*port.config, port.local + posted.message.local, 0,
                      {static_cast<const std::byte*>(data), bytes});
    }
    return request.finish(UCS_OK);
  }
  ucp_request_param_t parameters;
  const auto [start, count] = port.describe_receive(parameters, posted.message, request);
  parameters.cb.recv_am = Request::on_receipt;
  ucs_status_ptr_t outcome = ucp_am_recv_data_nbx(port.worker, data, start, count, &parameters);
  if (!UCS_PTR_IS_PTR(outcome)) request.finish(UCS_PTR_STATUS(outcome));
}

}  // namespace perftest::ucp
