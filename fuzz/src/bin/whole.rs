#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let document = text.replace('~', "§");
    renderlint_analysis::format_ids().into_iter().for_each(|id| renderlint_analysis::exercise_whole(id, &document));
});
