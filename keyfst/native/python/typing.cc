#include <mutex>

#include "native/python/strokes.h"
#include "native/typing/settings.h"

namespace keyfst {
namespace {

// Python may hand one object to two threads.
struct SharedTyping {
    SharedTyping(const Vocabulary& first, const Keyboard& keyboard, Options options)
        : typing(first, keyboard, options) {}

    template <typename Work>
    auto with(Work work) {
        const std::lock_guard lock(mutex);
        return work(typing);
    }

    void restart(LmState history, const Vocabulary& next) {
        with([&](Typing& typing) { typing.restart(history, next); });
        vocabulary = nb::find(next);
    }

    Typing typing;
    nb::object vocabulary;  // keeps the one in use alive
    std::mutex mutex;
};

// Calls `work(slice)` without the interpreter lock until it returns true.
template <typename Work>
void in_slices(Work work) {
    const auto is_done = [&] {
        const nb::gil_scoped_release released;
        return work(Slice());
    };
    while (!is_done()) heed_signals();
}

void feed(SharedTyping& self, nb::handle steps) {
    Strokes input;
    const size_t last = input.append(steps);
    size_t next = 0;
    in_slices([&](const Slice& slice) {
        next = self.with([&](Typing& typing) { return input.feed(typing, next, last, slice); });
        return next == last;
    });
}

// The best path of each utterance, given as (typing, history, steps). They are all read
// before any is searched, so threads need not take turns with the interpreter lock in between.
nb::list best_paths(nb::iterable utterances, const Vocabulary& vocabulary) {
    struct Job {
        nb::object owner;
        SharedTyping& shared;
        LmState history;
        size_t first, last;
    };
    Strokes input;
    std::vector<Job> jobs;
    for (const nb::handle item : utterances) {
        const auto fields = nb::cast<nb::tuple>(item);
        const nb::object typing = fields[0];
        jobs.push_back({typing, nb::cast<SharedTyping&>(typing), nb::cast<LmState>(fields[1]),
                        input.size(), input.append(fields[2])});
    }
    // Each search must own the vocabulary, which takes the lock.
    for (size_t at = 0; at < jobs.size(); ++at)
        if (at == 0 || !jobs[at].owner.is(jobs[at - 1].owner))
            jobs[at].shared.restart(0, vocabulary);
    std::vector<Candidates> found;
    size_t next = 0;
    in_slices([&](const Slice& slice) {
        while (found.size() < jobs.size() && !slice.is_over()) {
            const Job& job = jobs[found.size()];
            job.shared.with([&](Typing& typing) {
                if (next == job.first) typing.restart(job.history, vocabulary);
                next = input.feed(typing, next, job.last, slice);
                if (next == job.last) found.push_back(typing.candidates(1, 0, true));
            });
        }
        return found.size() == jobs.size();
    });
    nb::list paths;
    for (const Candidates& best : found) paths.append(to_python(best)[0]);
    return paths;
}

}  // namespace

std::pair<Lattice, uint32_t> lattice_of(nb::handle shared) {
    return nb::cast<SharedTyping&>(shared).with([](Typing& typing) { return typing.lattice(); });
}

void bind_typing(nb::module_& module) {
    module.attr("TAP_LENGTH") = kTapLength;
    module.attr("SWIPE_LENGTH") = kSwipeLength;
    module.attr("SENTENCE_END") = Search::kRestart;
    module.def(
        "saved_settings",
        [](const Keyboard& keyboard, Options options) {
            const std::vector<uint8_t> saved = Settings{keyboard, options}.save();
            return nb::bytes(saved.data(), saved.size());
        },
        "keyboard"_a, "options"_a);
    module.def("best_paths", &best_paths, "utterances"_a, "vocabulary"_a);

    nb::class_<Beam>(module, "Beam")
        .def(nb::init<float, uint32_t, uint32_t>(), "width"_a, "max_tokens"_a, "max_junctions"_a);
    nb::class_<Options>(module, "Options")
        .def(nb::init<Beam, Beam, float, uint32_t, bool>(), "narrow"_a, "wide"_a, "swipe_beam"_a,
             "swipe_readings"_a, "literal_only"_a);
    nb::class_<SharedTyping>(module, "Typing")
        .def(nb::init<const Vocabulary&, const Keyboard&, Options>(), "vocabulary"_a, "keyboard"_a,
             "options"_a, nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>())
        .def("restart", &SharedTyping::restart, "history"_a, "vocabulary"_a)
        .def(
            "completions",
            [](SharedTyping& self, size_t limit, uint32_t since) {
                return to_python(
                    self.with([&](Typing& typing) { return typing.completions(limit, since); }));
            },
            "limit"_a, "since"_a)
        .def("feed", &feed, "steps"_a.none())
        .def(
            "take_back",
            [](SharedTyping& self, size_t size) {
                self.with([&](Typing& typing) { typing.take_back(size); });
            },
            "size"_a)
        .def(
            "candidates",
            [](SharedTyping& self, size_t limit, uint32_t since, bool ends_sentence, bool cased) {
                const Casings casings = cased ? Casings::kApart : Casings::kAlike;
                return to_python(self.with([&](Typing& typing) {
                    return typing.candidates(limit, since, ends_sentence, casings);
                }));
            },
            "limit"_a, "since"_a = 0, "ends_sentence"_a = true, "cased"_a = true)
        .def("lattice",
             [](nb::handle self) {
                 const auto [lattice, end] = lattice_of(self);
                 return to_python(lattice, end);
             })
        .def(
            "words",
            [](SharedTyping& self, float beam) {
                return to_python(self.with([&](Typing& typing) { return typing.words(beam); }));
            },
            "beam"_a)
        .def("__len__",
             [](SharedTyping& self) {
                 return self.with([](Typing& typing) { return typing.size(); });
             })
        .def(
            "typed",
            [](SharedTyping& self, size_t first, size_t last) {
                return self.with([&](Typing& typing) { return typing.typed(first, last); });
            },
            "first"_a, "last"_a);
}

}  // namespace keyfst
