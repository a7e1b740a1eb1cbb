//! All that the demo's agents say in their own words.

use itertools::Itertools;
use viewshed_portal::Language;

/// Words of a passage that are quoted. Its citation opens the whole of it.
const QUOTED_WORDS: usize = 70;

pub struct Wording {
    pub found: &'static str,
    pub nothing: &'static str,
    pub may_not_search: &'static str,
    pub offer: &'static str,
    pub may_not_act: &'static str,
    pub ran: &'static str,
    pub did_not_run: &'static str,
    pub scripted: &'static str,
    pub skill_says: &'static str,
    pub no_skill: &'static str,
    pub call_ended: &'static str,
    pub no_app: &'static str,
}

const ENGLISH: Wording = Wording {
    found: "I am a demo agent with no language model: I search for your words and quote the passages that I find.",
    nothing: "I am a demo agent with no language model: I only quote passages, and I found none with those words among what you can see. Try other words.",
    may_not_search: "I am a demo agent that only quotes passages, and you have not allowed me to search. You can change that under **Permissions**.",
    offer: "To see an approval, begin a message with `note:` and I will ask to send the rest to my app.",
    may_not_act: "I could not ask for that. Either my app is not shared with you, or you have not allowed me to use apps under **Permissions**.",
    ran: "Viewshed tells me that the call went through. The demo’s apps store nothing.",
    did_not_run: "Viewshed tells me that the call did not go through.",
    scripted: "I am a demo agent with no language model. A fixed script stands in for one: it loads my skill, calls my app, and quotes what came back. The steps and the approval are real.",
    skill_says: "My skill says:",
    no_skill: "I was offered no skill.",
    call_ended: "The call to my app ended with:",
    no_app: "I was offered no app. Either it is not shared with you, or you have not allowed me to use apps under **Permissions**.",
};

const VIETNAMESE: Wording = Wording {
    found: "Tôi là trợ lý minh họa, không dùng mô hình ngôn ngữ: tôi tìm theo từ bạn gõ và trích các đoạn tìm được.",
    nothing: "Tôi là trợ lý minh họa, không dùng mô hình ngôn ngữ: tôi chỉ trích dẫn, và không thấy đoạn nào có những từ đó trong phần bạn được xem. Hãy thử từ khác.",
    may_not_search: "Tôi là trợ lý minh họa chỉ biết trích dẫn, và bạn chưa cho phép tôi tìm kiếm. Bạn có thể đổi trong mục **Quyền**.",
    offer: "Để xem một yêu cầu phê duyệt, hãy mở đầu tin nhắn bằng `note:`, tôi sẽ xin gửi phần còn lại tới ứng dụng của tôi.",
    may_not_act: "Tôi không thể xin làm việc đó. Ứng dụng của tôi chưa được chia sẻ với bạn, hoặc bạn chưa cho phép tôi dùng ứng dụng trong mục **Quyền**.",
    ran: "Viewshed báo rằng lệnh gọi đã thành công. Các ứng dụng minh họa không lưu gì cả.",
    did_not_run: "Viewshed báo rằng lệnh gọi không được hoàn tất.",
    scripted: "Tôi là trợ lý minh họa, không dùng mô hình ngôn ngữ. Một kịch bản cố định thay cho mô hình: nó nạp kỹ năng, gọi ứng dụng, rồi trích lại kết quả. Các bước và việc phê duyệt là thật.",
    skill_says: "Kỹ năng của tôi viết:",
    no_skill: "Tôi không được giao kỹ năng nào.",
    call_ended: "Lệnh gọi tới ứng dụng kết thúc với:",
    no_app: "Tôi không được giao ứng dụng nào. Ứng dụng chưa được chia sẻ với bạn, hoặc bạn chưa cho phép tôi dùng ứng dụng trong mục **Quyền**.",
};

impl Wording {
    /// A model is not told its person's locale, so this goes by letters that only Vietnamese has.
    pub fn for_text(text: &str) -> &'static Self {
        let is_vietnamese = |letter| matches!(letter, 'đ' | 'ơ' | 'ư' | 'Ạ'..='ỹ');
        if text.contains(is_vietnamese) { &VIETNAMESE } else { &ENGLISH }
    }

    pub fn of(locale: &str) -> &'static Self {
        match Language::choose(locale) {
            Language::English => &ENGLISH,
            Language::Vietnamese => &VIETNAMESE,
        }
    }
}

/// A passage as a Markdown quotation, ending in the number of its citation.
pub fn quote(passage: &str, number: usize) -> String {
    let mut pieces = passage.trim().split_inclusive(' ');
    let start: String = pieces.by_ref().take(QUOTED_WORDS).collect();
    let ellipsis = if pieces.next().is_some() { "…" } else { "" };
    let lines = start.trim_end().lines().map(|line| format!("> {line}")).join("\n");
    format!("{lines}{ellipsis} [{number}]")
}
