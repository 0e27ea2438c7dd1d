// The words that a run of taps may spell: edit distance with swaps, over a prefix tree.
#include <algorithm>
#include <cmath>
#include <vector>

namespace {

constexpr float kBoundStep = 4;

struct State {
    int key;
    float least_prior;  // of the words below
    int most_keys;      // that any of them has left
    std::vector<int> children, words;
};
struct Found {
    float total, spatial;
    int word;
};

std::vector<State> states{{-1, 0, 0, {}, {}}};
std::vector<float> priors;

struct Walk {
    const float* costs;  // for each tap and key
    int taps, keys;
    float omitted, extra, swapped, beam;
    float best = INFINITY, bound = 0;
    std::vector<float> rows = {};  // for each depth, the cost of each number of taps
    std::vector<Found> found = {};

    void visit(const State& state, int depth, float parents_floor) {
        const int width = taps + 1;
        rows.resize(std::max<size_t>(rows.size(), (depth + 2) * width));
        const float* above = &rows[depth * width];
        const float spatial = above[taps];
        float own_floor = INFINITY;
        for (int at = 0; at <= taps; ++at)
            own_floor = std::min(own_floor, above[at] + extra * std::max(taps - at - state.most_keys, 0));
        const float floor = std::min(own_floor, parents_floor + swapped);
        for (const int word : state.words) {
            best = std::min(best, spatial + priors[word]);
            found.push_back({spatial + priors[word], spatial, word});
        }
        for (const int number : state.children) {
            const State& child = states[number];
            if (floor + child.least_prior > std::min(bound, best + beam)) break;
            float* row = &rows[(depth + 1) * width];
            row[0] = row[-width] + omitted;
            for (int at = 1; at <= taps; ++at) {
                const float* tap = costs + (at - 1) * keys;
                row[at] = std::min({row[at - 1 - width] + tap[child.key], row[at - width] + omitted,
                                    row[at - 1] + extra});
                if (depth > 0 && at > 1)
                    row[at] = std::min(row[at], row[at - 2 - 2 * width] + swapped +
                                                    tap[state.key] + tap[child.key - keys]);
            }
            visit(child, depth + 1, own_floor);
        }
    }
};

}  // namespace

// Words come likeliest first, so that each state's children are in that order too.
extern "C" void add_word(const char* keys, int length, float prior) {
    int at = 0;
    for (const char* key = keys; key != keys + length; ++key) {
        states[at].most_keys = std::max<int>(states[at].most_keys, keys + length - key);
        const std::vector<int>& children = states[at].children;
        const auto child = std::find_if(children.begin(), children.end(),
                                        [&](int number) { return states[number].key == *key; });
        if (child != children.end()) {
            at = *child;
            continue;
        }
        states[at].children.push_back(states.size());
        at = states.size();
        states.push_back({*key, prior, 0, {}, {}});
    }
    states[at].words.push_back(priors.size());
    priors.push_back(prior);
}

// Writes at most `limit` words with their spatial costs, and returns how many. `settings` holds the
// three slips' costs, the beam, and the cost of the literal.
extern "C" int spell(const float* costs, int taps, int keys, const float* settings, int limit,
                     int* words, float* spatial) {
    Walk walk{costs, taps, keys, settings[0], settings[1], settings[2], settings[3]};
    for (int at = 0; at <= taps; ++at) walk.rows.push_back(at * walk.extra);
    // A walk without a tight bound visits most of the tree, so the bound grows until it suffices.
    for (walk.best = settings[4]; walk.bound < walk.best + walk.beam;) {
        walk.bound += kBoundStep;
        walk.found.clear();
        walk.visit(states[0], 0, INFINITY);
    }
    std::sort(walk.found.begin(), walk.found.end(),
              [](const Found& a, const Found& b) { return a.total < b.total; });
    int count = 0;
    for (const Found& found : walk.found) {
        if (count == limit || found.total > walk.best + walk.beam) break;
        words[count] = found.word;
        spatial[count++] = found.spatial;
    }
    return count;
}
