// One coroutine per Locus, a shard per carrier. Shard 0 reads the ticks in its reactor.
#include <fcntl.h>
#include <unistd.h>

#include <seastar/core/app-template.hh>
#include <seastar/core/circular_buffer.hh>
#include <seastar/core/condition-variable.hh>
#include <seastar/core/coroutine.hh>
#include <seastar/core/gate.hh>
#include <seastar/core/internal/pollable_fd.hh>
#include <seastar/core/sharded.hh>
#include <seastar/coroutine/maybe_yield.hh>
#include <vector>

#include "../c/locus.h"

namespace {

using seastar::future;
using seastar::smp;
using seastar::coroutine::maybe_yield;

// Locus l lives on shard l mod the number of shards for the whole run.
class shard {
    struct mailbox {
        seastar::circular_buffer<int32_t> queue;
        seastar::condition_variable filled;
    };

    std::vector<mailbox> _mailboxes;
    std::vector<future<>> _entities;
    int64_t _next = 0;
    bool _ended = false;

    future<> entity(fcb_locus *locus, mailbox &box) {
        while (!box.queue.empty() || !_ended) {
            if (box.queue.empty()) {
                co_await box.filled.when();
                continue;
            }
            int32_t number = box.queue.front();
            box.queue.pop_front();
            if (locus->script_length) {
                while (fcb_cycle(locus, locus->id)) co_await maybe_yield();
            } else {
                fcb_serve(locus, number, locus->id);
                co_await maybe_yield();
            }
        }
    }

public:
    shard() : _mailboxes(fcb.n_loci / smp::count + 1) {
        for (int64_t id = seastar::this_shard_id(); id < fcb.n_loci; id += smp::count)
            _entities.push_back(entity(&fcb.loci[id], _mailboxes[id / smp::count]));
    }

    // Each shard keeps its own place in the schedule, so the order of these calls cannot matter.
    void deliver(int64_t released) {
        for (; _next < released; _next++) {
            int64_t id = fcb.intents[_next].locus;
            if (id % smp::count != seastar::this_shard_id()) continue;
            mailbox &box = _mailboxes[id / smp::count];
            box.queue.push_back(static_cast<int32_t>(_next));
            box.filled.signal();
        }
    }

    future<> drain() {
        _ended = true;
        for (mailbox &box : _mailboxes) box.filled.signal();
        for (future<> &entity : _entities) co_await std::move(entity);
    }
};

future<> ingress() {
    seastar::sharded<shard> shards;
    co_await shards.start();
    fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);
    seastar::pollable_fd input(seastar::file_desc::from_fd(STDIN_FILENO));
    seastar::gate deliveries;
    fcb_ready();

    fcb_message messages[128];
    while (size_t bytes = co_await input.read_some(reinterpret_cast<char *>(messages), sizeof messages)) {
        for (const fcb_message &message : std::span(messages, bytes / sizeof *messages)) {
            int64_t released = fcb_receive(&message);
            if (message.kind == FCB_TICK) {
                for (unsigned other = 1; other < smp::count; other++)
                    (void)seastar::with_gate(deliveries, [&shards, other, released] {
                        return shards.invoke_on(other, &shard::deliver, released);
                    });
                shards.local().deliver(released);
            } else if (message.kind == FCB_END) {
                co_await deliveries.close();
                co_await shards.invoke_on_all(&shard::drain);
                fcb_finish(fcb.n_loci);
            }
        }
    }
    // The input can close while entities still run, and they hold nothing worth an orderly stop.
    _exit(0);
}

}  // namespace

int main(int argc, char **argv) {
    fcb_load();
    // Otherwise Seastar would read options from the user's own configuration files.
    seastar::app_template app;
    app.set_configuration_reader([](boost::program_options::variables_map &) {});
    return app.run(argc, argv, ingress);
}
