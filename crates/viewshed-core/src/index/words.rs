use crate::fold;

/// A resource's folded name, name and description in one allocation. Three would cost a tenth
/// more memory over the whole index.
#[derive(Default)]
pub(super) struct Words {
    text: Box<str>,
    name_start: u32,
    description_start: u32,
}

impl Words {
    pub fn new(name: &str, description: &str) -> Self {
        let folded = fold(name);
        Self {
            text: [&folded, name, description].concat().into(),
            name_start: folded.len() as u32,
            description_start: (folded.len() + name.len()) as u32,
        }
    }

    #[inline]
    pub fn folded_name(&self) -> &str {
        &self.text[..self.name_start as usize]
    }

    #[inline]
    pub fn name(&self) -> &str {
        &self.text[self.name_start as usize..self.description_start as usize]
    }

    #[inline]
    pub fn description(&self) -> &str {
        &self.text[self.description_start as usize..]
    }
}
