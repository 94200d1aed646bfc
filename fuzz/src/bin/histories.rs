//! Fuzzes the importers with a file of PHH or PokerStars hands.
#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    for entry in cutcard_histories::read_entries(file).map_while(Result::ok) {
        std::hint::black_box(entry.replay_hand());
    }
});
