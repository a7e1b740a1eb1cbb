## Biên nhận

resource-tab-receipts = Biên nhận
traced-title = Biên nhận và thu hồi
traced-lead = Chọn một tài liệu để xem ai đã nhận nó, hoặc để thu hồi nó cùng mọi thứ được tạo từ nó.
traced-view-current = Tài liệu hiện có
traced-view-former = Tài liệu cũ
traced-unnamed = Tài liệu { $id }
traced-current = Tải lên hoặc đồng bộ lúc { $time }
traced-replaced = Đã thay lúc { $time }
traced-deleted = Đã xóa lúc { $time }
traced-recalled = Đã thu hồi lúc { $time }
traced-empty = Không có tài liệu nào ở đây
traced-empty-hint = Tài liệu đã xóa, thay hoặc thu hồi nằm trong mục Tài liệu cũ.
receipts-of = Biên nhận và thu hồi của { $name }
receipts-title = Những ai đã nhận
receipts-person = Người
receipts-way = Cách nhận
receipts-first = Lần đầu
receipts-last = Lần cuối
receipts-removed = Người đã bị gỡ ({ $id })
receipts-way-search = Tìm thấy khi tìm kiếm
receipts-way-opened = Đã mở
receipts-way-downloaded = Đã tải tệp xuống
receipts-way-agent = Qua { $name }
receipts-model = Đã gửi tới mô hình { $name }
receipts-server = Đã gửi tới máy chủ { $name }
receipts-empty = Tài liệu này chưa có biên nhận nào.
receipts-needs = Chỉ người được đọc nhật ký kiểm toán mới xem được mục này.

## Thu hồi

recall = Thu hồi
recall-lead = Thu hồi sẽ xóa tài liệu và mọi thứ đã dùng đến nó, dù thuộc về ai. Tệp sẽ không được đồng bộ lại.
recall-done-lead = Tài liệu này đã được thu hồi, và những gì truy được về nó đã bị xóa.
recall-heading-taken = Sẽ bị xóa
recall-heading-left = Không thể lấy lại
recall-heading-untraceable = Từ kho này, nhưng quá cũ để truy vết
recall-documents = Bản hiện tại của tài liệu
recall-answers = { $count } câu trả lời
recall-drafts = { $count } câu trả lời đang viết
recall-memories = { $count } ghi nhớ
recall-artifacts = { $count } câu trả lời đã lưu
recall-servers = Nội dung đã gửi tới { $count } mô hình hoặc máy chủ
recall-app-calls = { $count } lần gọi ứng dụng
recall-downloads = Bản tải xuống của { $count } người
recall-button = Thu hồi tài liệu này
recall-named = Thu hồi { $name }?
recall-detail = Tài liệu cùng mọi câu trả lời, ghi nhớ và câu trả lời đã lưu dùng đến nó sẽ bị xóa với tất cả mọi người. Không thể hoàn tác.
recall-replaced = Tệp hiện tại đã thay cho một tệp trước đó. Hãy giữ lại nếu đây là bản đã sửa. Những gì đã dùng đến một trong hai tệp đều bị xóa.
recall-earlier = Thu hồi và giữ tệp hiện tại
recall-earlier-named = Thu hồi các phiên bản trước của { $name }?
recall-earlier-detail = Tệp hiện tại được giữ lại. Mọi câu trả lời, ghi nhớ và câu trả lời đã lưu dùng đến bất kỳ phiên bản nào sẽ bị xóa với tất cả mọi người. Không thể hoàn tác.
recall-every = Thu hồi cả tệp hiện tại
recall-done = Đã thu hồi
recall-needs = Hãy nhờ người quản lý quyền xem thu hồi tài liệu. Bạn có thể gửi cho họ địa chỉ trang này.
recall-pointer = Các câu trả lời đã dùng tệp vẫn còn. Để xóa cả chúng, người quản lý quyền xem có thể thu hồi tệp trong thẻ Biên nhận, kể cả sau khi tệp đã bị xóa.
file-outcome-recalled = Đã thu hồi
cause-file-recalled = Tệp đã được thu hồi nên sẽ không được đưa trở lại.
cause-document-replaced = tệp này đã thay cho một tệp trước đó; hãy chọn replacement=keep hoặc replacement=recall
cause-document-not-replaced = tệp này không thay cho tệp nào, nên việc thu hồi không thể giữ nó lại
cause-tracing-document = truy vết hoặc thu hồi tài liệu
audit-verb-recalled = Đã thu hồi
audit-noun-act_as = quyền truy cập cuộc trò chuyện hoặc bộ nhớ của một người
audit-verb-used = Khóa dịch vụ đã dùng

## Thời hạn lưu giữ

tab-retention = Lưu giữ
retention-title = Thời hạn lưu giữ cuộc trò chuyện
retention-lead = Thời hạn áp dụng cho mọi người, kể cả người đã nghỉ, và được hiển thị trong Trò chuyện. Ghi nhớ, câu trả lời đã lưu, mức sử dụng và nhật ký kiểm toán vẫn được giữ.
retention-none = Cuộc trò chuyện được giữ cho đến khi người dùng xóa.
retention-notice = Cuộc trò chuyện bị xóa { $count } ngày sau câu hỏi cuối cùng.
retention-keep = Giữ tất cả
retention-days = Số ngày giữ một cuộc trò chuyện
retention-days-hint = Nhập một số để xem những gì sẽ bị xóa. Kéo dài thời hạn không khôi phục được gì.
retention-range = Hãy nhập số nguyên từ 1 đến { $most }.
retention-messages = { $count } tin nhắn
retention-effect =
    { $count ->
        [0] Chưa có cuộc trò chuyện nào cũ đến vậy. Mỗi cuộc sẽ bị xóa vĩnh viễn khi đến hạn.
       *[other] { $count } cuộc trò chuyện với { $messages } sẽ bị xóa vĩnh viễn ngay lập tức.
    }
retention-set = Xóa sau { $count } ngày
retention-confirm = Xóa cuộc trò chuyện sau { $count } ngày?
cause-changing-retention = đổi thời hạn lưu giữ cuộc trò chuyện
audit-noun-retention = thời hạn lưu giữ
audit-field-conversation_days = Số ngày lưu giữ
audit-field-conversations = Số cuộc trò chuyện bị xóa
audit-field-messages = Số tin nhắn bị xóa
