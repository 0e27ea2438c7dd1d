#include "native/python/bindings.h"

NB_MODULE(_native, module) {
    module.doc() = "The search's inner loops.";
    keyfst::bind_results(module);
    keyfst::bind_model(module);
    keyfst::bind_swipes(module);
    keyfst::bind_keyboard(module);
    keyfst::bind_strokes(module);
    keyfst::bind_typing(module);
    keyfst::bind_graph(module);
    keyfst::bind_pinyin(module);
}
