//! Rows of four-bit numbers, and their products with a query.

use fearless_simd::Level;

/// Dimensions that are multiplied at once. Their nibbles fill a line of the cache.
pub(crate) const CHUNK: usize = 128;

/// A chunk's first half in the low bits of its bytes, and its second half in the high.
pub(crate) type Nibbles = [u8; CHUNK / 2];

pub(crate) fn pack(numbers: [u8; CHUNK]) -> Nibbles {
    std::array::from_fn(|at| numbers[at] | numbers[at + CHUNK / 2] << 4)
}

/// Asks for memory that will be read soon, and does not wait for it.
#[inline(always)]
pub(crate) fn prefetch(level: Level, row: &[Nibbles]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = level.as_sse2() {
        row.iter().for_each(|line| prefetch_with_sse2(sse2, line));
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (level, row);
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn prefetch_with_sse2(_sse2: Sse2, line: &Nibbles) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

        _mm_prefetch::<_MM_HINT_T0>(line.as_ptr().cast());
    }
);

/// Fills `dots` with the query's product with the first rows, each as many chunks long as it. The
/// rows that come after those are likely to be asked for next.
pub(crate) fn multiply(level: Level, query: &[[i8; CHUNK]], rows: &[Nibbles], dots: &mut [i32]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = level.as_avx2() {
        return with_avx2(avx2, query, rows, dots);
    }
    fearless_simd::dispatch!(level, _simd => portably(query, rows, dots));
}

#[inline(always)]
fn portably(query: &[[i8; CHUNK]], rows: &[Nibbles], dots: &mut [i32]) {
    for (row, dot) in rows.chunks(query.len()).zip(dots) {
        *dot = 0;
        for (bytes, numbers) in row.iter().zip(query) {
            let (first, second) = numbers.split_at(CHUNK / 2);
            for ((&byte, &a), &b) in bytes.iter().zip(first).zip(second) {
                let pair =
                    i16::from(byte & 15) * i16::from(a) + i16::from(byte >> 4) * i16::from(b);
                *dot += i32::from(pair);
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    fn with_avx2(avx2: Avx2, query: &[[i8; CHUNK]], rows: &[Nibbles], dots: &mut [i32]) {
        use std::arch::x86_64::*;

        use fearless_simd::prelude::*;
        use fearless_simd::{i8x32, u8x32};

        /// About four kilobytes.
        const CHUNKS_AHEAD: usize = 64;

        let (mask, ones) = (_mm256_set1_epi8(15), _mm256_set1_epi16(1));
        for (number, dot) in dots.iter_mut().enumerate() {
            let (start, mut sums) = (number * query.len(), _mm256_setzero_si256());
            for (at, numbers) in (start..).zip(query) {
                if let Some(line) = rows.get(at + CHUNKS_AHEAD) {
                    _mm_prefetch::<_MM_HINT_T0>(line.as_ptr().cast());
                }
                // Eight products of four bits and eight fit in sixteen.
                let mut short = _mm256_setzero_si256();
                for half in [0, 32] {
                    let bytes: __m256i = u8x32::from_slice(avx2, &rows[at][half..][..32]).into();
                    for (bits, from) in [(bytes, half), (_mm256_srli_epi16::<4>(bytes), half + 64)]
                    {
                        let numbers = i8x32::from_slice(avx2, &numbers[from..][..32]).into();
                        let pairs = _mm256_maddubs_epi16(_mm256_and_si256(bits, mask), numbers);
                        short = _mm256_add_epi16(short, pairs);
                    }
                }
                sums = _mm256_add_epi32(sums, _mm256_madd_epi16(short, ones));
            }
            let four =
                _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256::<1>(sums));
            let two = _mm_add_epi32(four, _mm_shuffle_epi32::<0b1110>(four));
            *dot = _mm_cvtsi128_si32(_mm_add_epi32(two, _mm_shuffle_epi32::<1>(two)));
        }
    }
);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_processor_gives_the_plain_product() {
        let mixed = |chunk: usize| std::array::from_fn(|at| (at * 37 + chunk * 101) as u8);
        let query = [[127; CHUNK], [-127; CHUNK], mixed(1).map(u8::cast_signed)];
        let rows: Vec<_> = (0..9).map(|chunk| mixed(chunk).map(|it| it % 16)).collect();
        let rows = [rows, vec![[15; CHUNK]; 3]].concat();
        let product = |row: &[u8]| -> i32 {
            row.iter().zip(query.as_flattened()).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
        };
        let expected: Vec<_> = rows.as_flattened().chunks(3 * CHUNK).map(product).collect();
        let (packed, mut dots) = (rows.into_iter().map(pack).collect::<Vec<_>>(), [[0; 4]; 2]);
        multiply(Level::new(), &query, &packed, &mut dots[0]);
        portably(&query, &packed, &mut dots[1]);
        assert_eq!(dots.map(Vec::from), [expected.clone(), expected]);
    }
}
