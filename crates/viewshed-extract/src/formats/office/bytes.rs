//! Little-endian fields of the older formats. Past the end, each is 0 or empty.

pub(super) fn from(data: &[u8], at: usize) -> &[u8] {
    data.get(at..).unwrap_or_default()
}

pub(super) fn byte(data: &[u8], at: usize) -> usize {
    data.get(at).map_or(0, |&byte| byte.into())
}

pub(super) fn word(data: &[u8], at: usize) -> usize {
    from(data, at).first_chunk().map_or(0, |bytes| u16::from_le_bytes(*bytes).into())
}

pub(super) fn long(data: &[u8], at: usize) -> usize {
    from(data, at).first_chunk().map_or(0, |bytes| u32::from_le_bytes(*bytes) as usize)
}

pub(super) fn utf16(data: &[u8], units: usize) -> String {
    let bytes = &data[..data.len().min(2 * units)];
    encoding_rs::UTF_16LE.decode_without_bom_handling(bytes).0.into_owned()
}
