//! A packed dependency of a chart. Checksums would refuse nearly every random input, so the archive is built from it.
#![no_main]

use std::io::Write;
use std::sync::Arc;

use flate2::Compression;
use flate2::write::GzEncoder;
use renderlint_analysis::{Analyzer, Encoding, Settings, Snapshot};
use renderlint_fuzz::projects::POOL;
use tar::{Builder, Header};

/// A member starts with a line that is laid over its header, and ends at `~`.
fn tar(input: &[u8]) -> Vec<u8> {
    let mut builder = Builder::new(Vec::new());
    for member in [&b"a/Chart.yaml\nname: a"[..]].into_iter().chain(input.split(|byte| *byte == b'~')) {
        let (start, text) = member.split_at(member.iter().position(|byte| *byte == b'\n').unwrap_or(member.len()));
        let mut header = Header::new_gnu();
        header.set_size(text.len() as u64);
        header.as_mut_bytes().iter_mut().zip(start).for_each(|(own, given)| *own = *given);
        header.set_cksum();
        builder.append(&header, text).unwrap();
    }
    builder.into_inner().unwrap()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut packed = GzEncoder::new(Vec::new(), Compression::none());
    packed.write_all(&tar(input)).unwrap();
    for bytes in [packed.finish().unwrap(), input.to_vec()] {
        let mut snapshot = Snapshot::new(Arc::new(|_| Err("it is in no example".to_owned())));
        snapshot.set_text("/top/Chart.yaml", "name: top\ndependencies: [{name: a}]".to_owned(), Encoding::Utf8);
        snapshot.set_text("/top/values.yaml", "a: {password: 'b #c'}".to_owned(), Encoding::Utf8);
        snapshot.set_bytes("/top/charts/a-1.tgz", bytes);
        for finding in POOL.install(|| Analyzer::default().analyze(&snapshot, &Settings::default()).findings) {
            assert!(!snapshot.file(finding.at.file).path().contains(".tgz/"), "{finding:?}");
        }
    }
});
