//! Rows of four-bit numbers, and their products with a query.

use fearless_simd::Level;

/// Dimensions that are multiplied at once.
pub(crate) const CHUNK: usize = 64;

/// A chunk's first half in the low bits of its bytes, and its second half in the high.
pub(crate) type Nibbles = [u8; CHUNK / 2];

pub(crate) fn pack(numbers: [u8; CHUNK]) -> Nibbles {
    std::array::from_fn(|at| numbers[at] | numbers[at + CHUNK / 2] << 4)
}

/// Fills `dots` with the query's product with each row, which is as many chunks long as it.
pub(crate) fn multiply<'a>(
    level: Level,
    query: &[[i8; CHUNK]],
    rows: impl Iterator<Item = &'a [Nibbles]>,
    dots: &mut [i32],
) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = level.as_avx2() {
        return with_avx2(avx2, query, rows, dots);
    }
    fearless_simd::dispatch!(level, _simd => portably(query, rows, dots));
}

#[inline(always)]
fn portably<'a>(
    query: &[[i8; CHUNK]],
    rows: impl Iterator<Item = &'a [Nibbles]>,
    dots: &mut [i32],
) {
    for (row, dot) in rows.zip(dots) {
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
    fn with_avx2<'a>(
        avx2: Avx2,
        query: &[[i8; CHUNK]],
        rows: impl Iterator<Item = &'a [Nibbles]>,
        dots: &mut [i32],
    ) {
        use std::arch::x86_64::*;

        use fearless_simd::prelude::*;
        use fearless_simd::{i8x32, u8x32};

        let (mask, ones) = (_mm256_set1_epi8(15), _mm256_set1_epi16(1));
        for (row, dot) in rows.zip(dots) {
            let mut sums = _mm256_setzero_si256();
            for (bytes, numbers) in row.iter().zip(query) {
                let bytes: __m256i = u8x32::from_slice(avx2, bytes).into();
                let (first, second) = numbers.split_at(CHUNK / 2);
                let low = _mm256_and_si256(bytes, mask);
                let high = _mm256_and_si256(_mm256_srli_epi16::<4>(bytes), mask);
                let low = _mm256_maddubs_epi16(low, i8x32::from_slice(avx2, first).into());
                let high = _mm256_maddubs_epi16(high, i8x32::from_slice(avx2, second).into());
                sums = _mm256_add_epi32(sums, _mm256_madd_epi16(_mm256_add_epi16(low, high), ones));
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
        multiply(Level::new(), &query, packed.chunks(3), &mut dots[0]);
        portably(&query, packed.chunks(3), &mut dots[1]);
        assert_eq!(dots.map(Vec::from), [expected.clone(), expected]);
    }
}
